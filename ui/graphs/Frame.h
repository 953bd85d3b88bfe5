#pragma once

#include "core/monitor/timeline/Shares.h"
#include "core/monitor/timeline/Timeline.h"

#include <QString>

namespace leash::ui {

/// What the graphs are of.
struct Subject {
    QString title;
    const Timeline* timeline = nullptr;
    std::function<QString(JobId)> nameOf;
    bool isCpu = false;
    Duration slice{};              // zero if it is not known
    std::optional<CapInForce> cap; // if it can be set
    std::optional<Reading> reading;
};

/// The dispatches and phases in view, in as much detail as a graph of a given width can show.
struct Frame {
    Span view{Instant{}, Instant(1s)};
    Duration pixel{};
    std::vector<Activity> columns; // a few lie beyond either end
    std::map<JobId, ShareCurve> shares;
    std::vector<JobPhase> phases;
    std::optional<std::vector<DispatchRecord>> dispatches; // if they are few enough to be drawn one by one

    static Frame of(const Timeline& timeline, Span view, Span bounds, int width);

    /// Whether the detail that this zoom could show has been forgotten.
    bool isCoarse() const { return columns.size() > 1 && columns[1].span.length() > 6 * pixel; }

    double shareIn(std::size_t column) const;
    std::optional<double> shareAt(Instant time) const;
};

inline Instant middleOf(Span span)
{
    return span.start + span.length() / 2;
}

} // namespace leash::ui
