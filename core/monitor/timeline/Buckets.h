#pragma once

#include "core/monitor/timeline/Activity.h"

#include <ranges>

namespace leash {

/// The last multiple of `step`, a power of two, that is not after `time`.
inline Instant alignedTo(Duration step, Instant time)
{
    return Instant(Duration(time.time_since_epoch().count() & -step.count()));
}

/// Dispatches summed up in equal steps of time: the latest few thousand steps in which there were any.
class Buckets {
public:
    static constexpr std::int64_t capacity = 4096;

    explicit Buckets(Duration step)
        : m_step(step)
    {
    }

    Duration step() const { return m_step; }

    /// Those that the dispatch ran in get `peakShare`, unless they have a higher one.
    void add(const DispatchRecord& record, double peakShare);

    /// Shares `times` out evenly over `span`.
    void spread(JobId job, Span span, Activity::Times times);
    void forgetBefore(Instant time);

    /// Whether nothing from `time` on has had to make room.
    bool covers(Instant time) const { return time >= m_droppedUntil; }

    /// Those that overlap `span`, oldest first.
    auto within(Span span) const
    {
        return std::views::values(std::ranges::subrange(m_buckets.lower_bound(alignedTo(m_step, span.start)),
                                                        m_buckets.lower_bound(span.end)));
    }

private:
    Activity& bucketAt(Instant start);
    void makeRoom();

    Duration m_step;
    std::map<Instant, Activity> m_buckets; // by their start
    Instant m_droppedUntil = Instant::min();
};

} // namespace leash
