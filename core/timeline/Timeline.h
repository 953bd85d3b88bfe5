#pragma once

#include "core/board/Seat.h"
#include "core/telemetry/Sensor.h"
#include "core/timeline/LatencyBins.h"

#include <deque>
#include <map>

namespace leash {

/// A quantity that is sampled now and then.
enum class Gauge { Busy, Memory, Power, CoreClock, Temperature, Fan, Others, CapPercent };
constexpr std::size_t gaugeCount = 8;

/// A sensor's value in the unit of its field.
std::optional<double> valueOf(const Reading& reading, Gauge gauge);

struct Extremes {
    double low = 0;
    double high = 0;
};

using Gauges = std::array<std::optional<Extremes>, gaugeCount>;

/// What happened in the time that one column of pixels stands for.
struct Column {
    Span span;
    std::map<JobId, double> shares; // from 0 to 1
    LatencyBins latencies;
    Gauges gauges;

    const std::optional<Extremes>& gauge(Gauge which) const { return gauges.at(static_cast<std::size_t>(which)); }
};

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

/// The last hour of one device in bounded memory: for each zoom, a ring of buckets that just covers it.
class Timeline {
public:
    static constexpr std::array<Duration, 4> zooms{10s, 1min, 10min, 1h};
    static constexpr std::int64_t bucketsPerZoom = 500;
    static constexpr std::size_t capChangesKept = 1000;

    Timeline();

    void add(const DispatchRecord& record);
    void add(Instant time, const Reading& reading);
    void add(Instant time, Cap setting, CapInForce inForce);
    void add(Instant time, Cap setting) { add(time, setting, {setting}); }

    /// The `length` of time up to `now`, oldest first, in at most about `width` columns.
    std::vector<Column> columns(Duration length, Instant now, int width) const;
    LatencyBins latencies(Duration length, Instant now) const;

    /// Of all jobs together over the last second, from 0 to 1.
    double share(Instant now) const;

    const std::deque<CapChange>& capChanges() const { return m_capChanges; }
    const std::deque<ReasonChange>& reasonChanges() const { return m_reasonChanges; }
    const std::deque<Instant>& resets() const { return m_resets; }

private:
    struct Bucket {
        std::optional<std::int64_t> index;
        std::map<JobId, Duration> charges;
        LatencyBins latencies;
        Gauges gauges;
    };

    struct Ring {
        Duration step{};
        std::vector<Bucket> buckets;

        std::int64_t indexOf(Instant time) const;
        Span spanOf(std::int64_t index) const;
        std::size_t slotOf(std::int64_t index) const;
        const Bucket* find(std::int64_t index) const;

        /// Calls `visit` with each bucket that `span` touches and that is not too old to be kept.
        template <class Visit>
        void update(Span span, const Visit& visit);

        /// A weighted mean over `count` buckets that end with `last`.
        std::map<JobId, double> shares(std::int64_t last, std::int64_t count, Instant now) const;
    };

    struct Sample {
        Instant time;
        double value = 0;
    };

    const Ring& ringFor(Duration length) const;
    void addSample(Gauge gauge, Instant time, std::optional<double> value);

    std::array<Ring, zooms.size()> m_rings;
    std::array<std::optional<Sample>, gaugeCount> m_lastSamples;
    std::optional<Cap> m_cap;
    std::optional<CapInForce> m_inForce;
    std::deque<CapChange> m_capChanges;
    std::deque<ReasonChange> m_reasonChanges;
    std::deque<Instant> m_resets;
};

} // namespace leash
