#pragma once

#include "core/cap/board/Seat.h"
#include "core/monitor/timeline/LatencyBins.h"

#include <map>

namespace leash {

/// What two spans have in common. Its length is zero if that is nothing.
Span overlapOf(Span first, Span second);

/// The wait that came before a dispatch.
inline Span waitOf(const DispatchRecord& record)
{
    return {record.span.start - record.waited, record.span.start};
}

/// What the dispatches of a span of time add up to. Their times are shared out between the spans that they cross, and
/// each is counted in the one in which it ended.
struct Activity {
    struct Times {
        Duration ran{};
        Duration charged{};
        Duration waited{};

        Times& operator+=(const Times& more);
    };

    Span span;
    std::map<JobId, Times> jobs;
    LatencyBins latencies;
    std::optional<DispatchRecord> longest;
    double peakShare = 0; // the highest in any Timeline::peakStep, if the span is longer than that

    /// Takes the part that lies in the span.
    void add(const DispatchRecord& record);

    /// Takes all of it, and widens the span if need be.
    void add(const Activity& other);

    Times total() const;

    /// From 0 to 1.
    double share() const;
};

} // namespace leash
