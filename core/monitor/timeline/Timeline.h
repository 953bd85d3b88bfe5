#pragma once

#include "core/monitor/sensors/Sensor.h"
#include "core/monitor/timeline/Buckets.h"
#include "core/monitor/timeline/DispatchLog.h"
#include "core/monitor/timeline/PhaseFeed.h"
#include "core/monitor/timeline/Series.h"

namespace leash {

/// A quantity that is sampled now and then.
enum class Gauge { Busy, Memory, Power, CoreClock, Temperature, Fan, Others, CapPercent };
constexpr std::size_t gaugeCount = 8;

/// A sensor's value in the unit of its field.
std::optional<double> valueOf(const Reading& reading, Gauge gauge);

/// Changes in quick succession, as in a drag, count as one.
struct CapChange {
    Span span;
    Cap from;
    Cap to;
};

/// The cap in force began to have another reason.
struct ReasonChange {
    Instant time;
    CapReason reason = CapReason::Setting;
};

/// What happened on one device, in bounded memory. The latest dispatches are kept one by one, and all of them are
/// summed up in ever longer steps, each of which keeps its longest. Add each kind of thing oldest first.
class Timeline {
public:
    static constexpr Duration liveReach = 1h;
    static constexpr Duration finestStep{1 << 24}; // 17 ms
    static constexpr Duration peakStep = 16 * finestStep;
    static constexpr std::size_t eventsKept = 1000;

    /// It forgets what is more than `reach` older than the newest. Readings are expected every `readingPeriod`.
    explicit Timeline(Duration reach = liveReach, Duration readingPeriod = 250ms);

    void add(const DispatchRecord& record);
    void add(Instant time, const Reading& reading);

    /// For dispatches of which only the longest, and the totals of them all over `span`, are known.
    void add(const DispatchRecord& longest, Span span, Activity::Times totals);

    /// A cap holds until the next.
    void add(Instant time, Cap setting, CapInForce inForce);
    void add(Instant time, Cap setting) { add(time, setting, {setting}); }

    /// It lengthens the job's last phase, or ends it.
    void add(const JobPhase& phase);

    /// From the oldest thing that it has to the newest; nothing if it is empty.
    const std::optional<Span>& extent() const { return m_extent; }

    /// When a job last did anything.
    Instant lastActive() const { return m_lastActive; }

    /// At most about `width` equal steps that cover `span`, and fewer if finer ones are no longer kept. They start at
    /// multiples of their length, or they would shimmer as they scroll.
    std::vector<Activity> columns(Span span, int width) const;

    /// Of exactly `span` while its dispatches are kept, and otherwise of the steps that it touches.
    Activity activity(Span span) const;

    /// Those that ran or waited in `span`, if they are all kept and there are no more than about `most`.
    std::optional<std::vector<DispatchRecord>> dispatches(Span span, std::size_t most) const;

    LatencyBins latencies(Duration length, Instant now) const { return activity({now - length, now}).latencies; }

    /// Of all jobs together over the last second, from 0 to 1.
    double share(Instant now) const;
    std::map<JobId, double> shares(Instant now) const;

    /// Cut to `span`.
    std::vector<JobPhase> phases(Span span) const;

    const Series& series(Gauge gauge) const { return m_series.at(static_cast<std::size_t>(gauge)); }
    const std::deque<CapChange>& capChanges() const { return m_capChanges; }
    const std::deque<ReasonChange>& reasonChanges() const { return m_reasonChanges; }
    const std::deque<Instant>& resets() const { return m_resets; }

private:
    void extendTo(Span span);
    void gather(Activity& sum, Span span, std::size_t levels) const;

    Duration m_reach;
    Duration m_longestJoin;
    std::optional<Span> m_extent;
    Instant m_lastActive = Instant::min();
    Instant m_forgottenUntil = Instant::min();

    DispatchLog m_log;
    std::vector<Buckets> m_levels; // from the finest
    std::deque<JobPhase> m_phases;
    std::array<Series, gaugeCount> m_series;
    std::optional<Cap> m_cap;
    std::deque<CapChange> m_capChanges;
    std::deque<ReasonChange> m_reasonChanges;
    std::deque<Instant> m_resets;
};

} // namespace leash
