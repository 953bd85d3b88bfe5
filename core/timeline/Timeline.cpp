#include "core/timeline/Timeline.h"

#include "core/board/DispatchFeed.h"

#include <cmath>

namespace leash {
namespace {

/// At any instant the device is either ours or not, so a share only has a meaning over several dispatches.
constexpr Duration shareWindow = 320ms;

/// Samples further apart than this are not joined: the machine slept, or the sensor hung.
constexpr Duration longestJoin = 2s;
constexpr Duration longestPauseInDrag = 600ms;

/// Beyond a zoom's own, for the share of its oldest column.
constexpr std::int64_t spareBuckets = 32;

void include(std::optional<Extremes>& extremes, Extremes more)
{
    extremes = extremes ? Extremes{std::min(extremes->low, more.low), std::max(extremes->high, more.high)} : more;
}

template <class Event>
void keep(std::deque<Event>& events, const Event& event)
{
    events.push_back(event);
    if (events.size() > Timeline::capChangesKept)
        events.pop_front();
}

/// Rounded down, as the clock starts at boot and so the last hour can reach back before zero.
std::int64_t floorOfQuotient(std::int64_t dividend, std::int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

} // namespace

std::optional<double> valueOf(const Reading& reading, Gauge gauge)
{
    switch (gauge) {
    case Gauge::Busy: return reading.busyPercent;
    case Gauge::Memory: return reading.vramUsedBytes;
    case Gauge::Power: return reading.powerW;
    case Gauge::CoreClock: return reading.coreClockMhz();
    case Gauge::Temperature: return reading.temperatureC();
    case Gauge::Fan: return reading.fanRpm;
    case Gauge::Others: return reading.areLoadsSampled ? std::nullopt : reading.othersPercent;
    case Gauge::CapPercent: break;
    }
    return std::nullopt;
}

std::int64_t Timeline::Ring::indexOf(Instant time) const
{
    return floorOfQuotient(time.time_since_epoch().count(), step.count());
}

Span Timeline::Ring::spanOf(std::int64_t index) const
{
    return {Instant(index * step), Instant((index + 1) * step)};
}

std::size_t Timeline::Ring::slotOf(std::int64_t index) const
{
    return index - floorOfQuotient(index, std::ssize(buckets)) * std::ssize(buckets);
}

const Timeline::Bucket* Timeline::Ring::find(std::int64_t index) const
{
    const auto& bucket = buckets[slotOf(index)];
    return bucket.index == index ? &bucket : nullptr;
}

template <class Visit>
void Timeline::Ring::update(Span span, const Visit& visit)
{
    const auto last = indexOf(span.end);
    for (auto index = std::max(indexOf(span.start), last - std::ssize(buckets) + 1); index <= last; ++index) {
        auto& bucket = buckets[slotOf(index)];
        if (bucket.index < index)
            bucket = {.index = index};
        if (bucket.index == index)
            visit(bucket, spanOf(index));
    }
}

std::map<JobId, double> Timeline::Ring::shares(std::int64_t last, std::int64_t count, Instant now) const
{
    // The weights are a triangle. Equal ones would beat against the rhythm of dispatch and pause.
    std::map<JobId, double> result;
    double seconds = 0;
    for (std::int64_t age = 0; age < count; ++age) {
        const auto weight = static_cast<double>(std::min(age + 1, count - age));
        seconds += weight * toSeconds(std::clamp(now - spanOf(last - age).start, 0ns, step));
        if (const auto* bucket = find(last - age)) {
            for (const auto& [job, charge] : bucket->charges)
                result[job] += weight * toSeconds(charge);
        }
    }
    for (auto& [job, share] : result)
        share = std::min(share / seconds, 1.0);
    return result;
}

Timeline::Timeline()
{
    for (std::size_t zoom = 0; zoom < zooms.size(); ++zoom)
        m_rings.at(zoom) = {zooms.at(zoom) / bucketsPerZoom, std::vector<Bucket>(bucketsPerZoom + spareBuckets)};
}

void Timeline::add(const DispatchRecord& record)
{
    for (auto& ring : m_rings) {
        ring.update(record.span, [&](Bucket& bucket, Span span) {
            if (const auto charge = chargeWithin(record, span); charge > 0ns)
                bucket.charges[record.job] += charge;
            if (record.span.end < span.end)
                bucket.latencies.add(record.span.length());
        });
    }
}

void Timeline::add(Instant time, const Reading& reading)
{
    for (const auto gauge :
         {Gauge::Busy, Gauge::Memory, Gauge::Power, Gauge::CoreClock, Gauge::Temperature, Gauge::Fan, Gauge::Others})
        addSample(gauge, time, valueOf(reading, gauge));
    if (reading.reset)
        keep(m_resets, time);
}

void Timeline::add(Instant time, Cap setting, CapInForce inForce)
{
    const auto held = std::exchange(m_inForce, inForce);
    addSample(Gauge::CapPercent, time, held.value_or(inForce).cap.percent());
    if (held && held->cap != inForce.cap)
        addSample(Gauge::CapPercent, time, inForce.cap.percent());
    if (!held || held->reason != inForce.reason)
        keep(m_reasonChanges, {time, inForce.reason});

    const auto before = std::exchange(m_cap, setting).value_or(setting);
    if (setting == before)
        return;
    if (m_capChanges.empty() || time - m_capChanges.back().span.end > longestPauseInDrag)
        keep(m_capChanges, {.span = {time, time}, .from = before});
    m_capChanges.back().span.end = time;
    m_capChanges.back().to = setting;
}

void Timeline::addSample(Gauge gauge, Instant time, std::optional<double> value)
{
    const auto slot = static_cast<std::size_t>(gauge);
    const auto last = std::exchange(m_lastSamples.at(slot), value ? std::optional(Sample{time, *value}) : std::nullopt);
    if (!value)
        return;

    // The buckets between two samples get the line that joins them, so that an empty one always means a gap.
    const auto from = last && last->time < time && time - last->time <= longestJoin ? *last : Sample{time, *value};
    const auto valueAt = [&](Instant at) {
        return at >= time ? *value
                          : std::lerp(from.value, *value, toSeconds(at - from.time) / toSeconds(time - from.time));
    };
    for (auto& ring : m_rings) {
        ring.update({from.time, time}, [&](Bucket& bucket, Span span) {
            const auto [low, high] = std::minmax({valueAt(std::max(span.start, from.time)), valueAt(span.end)});
            include(bucket.gauges.at(slot), {low, high});
        });
    }
}

const Timeline::Ring& Timeline::ringFor(Duration length) const
{
    return m_rings.at(std::lower_bound(zooms.begin(), zooms.end() - 1, length) - zooms.begin());
}

std::vector<Column> Timeline::columns(Duration length, Instant now, int width) const
{
    const auto& ring = ringFor(length);
    const auto last = ring.indexOf(now);
    const std::int64_t each = (length / ring.step - 1) / std::max(width, 1) + 1;
    const auto averaged = std::max({shareWindow / ring.step, each, std::int64_t{2}});

    // Columns start at multiples of their width, or they would shimmer as they scroll.
    std::vector<Column> result;
    for (auto first = floorOfQuotient(ring.indexOf(now - length), each) * each; first <= last; first += each) {
        const auto end = std::min(first + each - 1, last);
        auto& column = result.emplace_back();
        column.span = {ring.spanOf(first).start, std::min(ring.spanOf(end).end, now)};
        column.shares = ring.shares(end, averaged, now);
        for (auto index = first; index <= end; ++index) {
            const auto* bucket = ring.find(index);
            if (!bucket)
                continue;
            column.latencies.add(bucket->latencies);
            for (std::size_t gauge = 0; gauge < gaugeCount; ++gauge) {
                if (const auto& extremes = bucket->gauges.at(gauge))
                    include(column.gauges.at(gauge), *extremes);
            }
        }
    }
    return result;
}

LatencyBins Timeline::latencies(Duration length, Instant now) const
{
    const auto& ring = ringFor(length);
    LatencyBins all;
    for (auto index = ring.indexOf(now - length); index <= ring.indexOf(now); ++index) {
        if (const auto* bucket = ring.find(index))
            all.add(bucket->latencies);
    }
    return all;
}

double Timeline::share(Instant now) const
{
    const auto& ring = m_rings.front();
    double sum = 0;
    for (const auto& [job, share] : ring.shares(ring.indexOf(now), 1s / ring.step, now))
        sum += share;
    return std::min(sum, 1.0);
}

} // namespace leash
