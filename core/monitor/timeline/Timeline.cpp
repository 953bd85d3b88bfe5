#include "core/monitor/timeline/Timeline.h"

#include "core/monitor/timeline/Shares.h"

#include <bit>
#include <utility>

namespace leash {
namespace {

constexpr Duration longestPauseInDrag = 600ms;
constexpr std::size_t phasesKept = 20'000;

/// Summing up more than this for one frame would be felt.
constexpr std::size_t mostDispatchesPerFrame = 40'000;

template <class Event>
void keep(std::deque<Event>& events, const Event& event, std::size_t most = Timeline::eventsKept)
{
    events.push_back(event);
    if (events.size() > most)
        events.pop_front();
}

std::vector<Activity> emptyColumns(Span span, Duration step)
{
    std::vector<Activity> columns;
    columns.reserve(span.length() / step + 2);
    for (auto start = alignedTo(step, span.start); start < span.end; start += step)
        columns.push_back({{start, start + step}});
    return columns;
}

} // namespace

std::optional<double> valueOf(const Reading& reading, Gauge gauge)
{
    switch (gauge) {
    case Gauge::Busy: return reading.busyPercent;
    case Gauge::Memory: return reading.memoryUsedBytes();
    case Gauge::Power: return reading.powerW;
    case Gauge::CoreClock: return reading.coreClockMhz();
    case Gauge::Temperature: return reading.temperatureC();
    case Gauge::Fan: return reading.fanRpm;
    case Gauge::Others: return reading.areLoadsSampled ? std::nullopt : reading.othersPercent;
    case Gauge::CapPercent: break;
    }
    return std::nullopt;
}

Timeline::Timeline(Duration reach, Duration readingPeriod)
    : m_reach(reach)
    , m_longestJoin(std::max<Duration>(2s, 3 * readingPeriod))
{
    m_levels.emplace_back(finestStep);
    while (m_levels.back().step() < reach / 256)
        m_levels.emplace_back(4 * m_levels.back().step());
}

void Timeline::extendTo(Span span)
{
    const auto before = m_extent.value_or(span);
    const auto end = std::max(before.end, span.end);
    m_extent = {std::max(std::min(before.start, span.start), end - m_reach), end};

    // With some to spare, since a view's first columns begin before it does.
    const auto horizon = end - m_reach - m_reach / 32;
    if (horizon < m_forgottenUntil + 1s)
        return;
    m_forgottenUntil = horizon;
    m_log.forgetBefore(horizon);
    for (auto& level : m_levels)
        level.forgetBefore(horizon);
    for (auto& series : m_series)
        series.forgetBefore(horizon);
    std::erase_if(m_phases, [&](const JobPhase& phase) { return phase.span.end < horizon; });
}

void Timeline::add(const DispatchRecord& record)
{
    m_log.add(record);
    double peakShare = 0;
    for (auto& level : m_levels) {
        level.add(record, peakShare);
        if (level.step() != peakStep)
            continue;
        for (const auto& bucket : level.within(record.span))
            peakShare = std::max(peakShare, bucket.share());
    }
    m_lastActive = std::max(m_lastActive, record.span.end);
    extendTo(record.span);
}

void Timeline::add(const DispatchRecord& longest, Span span, Activity::Times totals)
{
    const Activity::Times others{totals.ran - longest.span.length(), totals.charged - longest.charged,
                                 totals.waited - longest.waited};
    for (auto& level : m_levels)
        level.spread(longest.job, span, others);
    m_log.noteGapUntil(span.end);
    extendTo(span);
    add(longest);
}

void Timeline::add(Instant time, const Reading& reading)
{
    for (const auto gauge :
         {Gauge::Busy, Gauge::Memory, Gauge::Power, Gauge::CoreClock, Gauge::Temperature, Gauge::Fan, Gauge::Others})
        m_series.at(static_cast<std::size_t>(gauge)).add(time, valueOf(reading, gauge), m_longestJoin);
    if (reading.reset)
        keep(m_resets, time);
    extendTo({time, time});
}

void Timeline::add(Instant time, Cap setting, CapInForce inForce)
{
    m_series.at(static_cast<std::size_t>(Gauge::CapPercent)).hold(time, inForce.cap.percent());
    if (m_reasonChanges.empty() || m_reasonChanges.back().reason != inForce.reason)
        keep(m_reasonChanges, {time, inForce.reason});
    extendTo({time, time});

    const auto before = std::exchange(m_cap, setting).value_or(setting);
    if (setting == before)
        return;
    if (m_capChanges.empty() || time - m_capChanges.back().span.end > longestPauseInDrag)
        keep(m_capChanges, {.span = {time, time}, .from = before});
    m_capChanges.back().span.end = time;
    m_capChanges.back().to = setting;
}

void Timeline::add(const JobPhase& phase)
{
    const auto last = std::ranges::find(m_phases.rbegin(), m_phases.rend(), phase.job, &JobPhase::job);
    if (last != m_phases.rend() && last->phase == phase.phase) {
        last->span.end = std::max(last->span.end, phase.span.end);
    } else {
        if (last != m_phases.rend())
            last->span.end = std::max(last->span.start, phase.span.start);
        keep(m_phases, phase, phasesKept);
    }
    // A paused job is in that phase too.
    if (phase.phase != Phase::Dispatching)
        m_lastActive = std::max(m_lastActive, phase.span.end);
    extendTo(phase.span);
}

std::vector<Activity> Timeline::columns(Span span, int width) const
{
    const Duration step(std::bit_ceil<std::uint64_t>(span.length().count() / std::max(width, 1)));
    auto level = std::find_if(m_levels.begin(), m_levels.end() - 1,
                              [&](const Buckets& buckets) { return buckets.covers(alignedTo(step, span.start)); });
    const bool usesLog =
        level->step() > step && m_log.covers(span.start) && m_log.roughCount(span) <= mostDispatchesPerFrame;
    while (level + 1 != m_levels.end() && level[1].step() <= step)
        ++level;

    auto columns = emptyColumns(span, usesLog ? step : std::max(step, level->step()));
    if (columns.empty())
        return columns;
    const Span all{columns.front().span.start, columns.back().span.end};
    const auto indexOf = [&, each = columns.front().span.length()](Instant time) {
        return std::clamp<std::int64_t>((time - all.start) / each, 0, std::ssize(columns) - 1);
    };
    if (usesLog) {
        m_log.forEach(all, [&](const DispatchRecord& record) {
            for (auto index = indexOf(waitOf(record).start - 1ns); index <= indexOf(record.span.end); ++index)
                columns[index].add(record);
        });
    } else {
        for (const auto& bucket : level->within(all))
            columns[indexOf(bucket.span.start)].add(bucket);
    }
    return columns;
}

Activity Timeline::activity(Span span) const
{
    Activity sum{span};
    gather(sum, span, m_levels.size());
    // A step that is taken whole may begin before anything did.
    if (m_extent)
        sum.span.start = std::max(sum.span.start, std::min(span.start, m_extent->start));
    return sum;
}

/// Takes whole buckets from the coarsest of the first `levels`, and the ends of `span` from finer ones.
void Timeline::gather(Activity& sum, Span span, std::size_t levels) const
{
    if (levels == 0 || (levels < m_levels.size() && !m_levels[levels - 1].covers(span.start))) {
        Activity part{span};
        m_log.forEach(span, [&](const DispatchRecord& record) { part.add(record); });
        sum.add(part);
        return;
    }
    for (const auto& bucket : m_levels[levels - 1].within(span)) {
        const auto part = overlapOf(bucket.span, span);
        const bool hasFiner = m_log.covers(part.start) || (levels > 1 && m_levels[levels - 2].covers(part.start));
        if (part.length() < bucket.span.length() && hasFiner)
            gather(sum, part, levels - 1);
        else
            sum.add(bucket);
    }
}

std::optional<std::vector<DispatchRecord>> Timeline::dispatches(Span span, std::size_t most) const
{
    constexpr std::size_t roughness = 4096;
    if (!m_log.covers(span.start) || m_log.roughCount(span) > most + roughness)
        return std::nullopt;
    std::vector<DispatchRecord> records;
    m_log.forEach(span, [&](const DispatchRecord& record) { records.push_back(record); });
    return records.size() <= most ? std::optional(std::move(records)) : std::nullopt;
}

double Timeline::share(Instant now) const
{
    double sum = 0;
    for (const auto& [job, share] : shares(now))
        sum += share;
    return std::min(sum, 1.0);
}

std::map<JobId, double> Timeline::shares(Instant now) const
{
    std::map<JobId, double> all;
    if (m_lastActive < now - 2s)
        return all;
    const auto second = columns({now - 1s, alignedTo(finestStep, now)}, 1s / finestStep + 1);
    for (const auto& [job, curve] : sharesOf(second, second.size()))
        all[job] = curve.at(second.size() / 2);
    return all;
}

std::vector<JobPhase> Timeline::phases(Span span) const
{
    std::vector<JobPhase> result;
    for (const auto& phase : m_phases) {
        if (const auto part = overlapOf(phase.span, span); part.length() > 0ns)
            result.push_back({phase.job, phase.phase, part});
    }
    return result;
}

} // namespace leash
