#include "core/monitor/timeline/CardHistory.h"

#include <algorithm>

namespace leash {
namespace {

constexpr Duration longestSilence = 3s;

} // namespace

void CardHistory::add(Instant time, const Reading& reading, bool isCpu)
{
    for (auto& measure : measuresOf(reading, isCpu)) {
        auto track = std::ranges::find_if(m_tracks, [&](const Track& known) {
            return known.latest.quantity == measure.quantity && known.latest.label == measure.label;
        });
        if (track == m_tracks.end())
            track = m_tracks.emplace(track);
        track->values.add(time, measure.value);
        track->limits.add(time, measure.limit);
        track->latest = std::move(measure);
        track->seen = time;
    }
    for (auto& track : m_tracks) {
        if (track.seen != time)
            track.values.add(time, std::nullopt);
    }

    // A reading speaks for the time since the one before it.
    if (reading.throttling && !reading.throttling->empty()) {
        const auto since = time - m_latest > longestSilence ? time : m_latest;
        if (m_throttled.empty() || m_throttled.back().end < since)
            m_throttled.push_back({since, time});
        m_throttled.back().end = time;
    }
    while (!m_throttled.empty() && m_throttled.front().end < time - Trend::reaches.back())
        m_throttled.pop_front();
    addProcesses(time, reading);
    m_latest = time;
}

void CardHistory::addLeash(Instant time, double sharePercent, Cap cap)
{
    m_ourShare.add(time, sharePercent);
    m_cap.add(time, cap.percent());
}

void CardHistory::addProcesses(Instant time, const Reading& reading)
{
    // Its number may be given to another.
    std::erase_if(m_processes, [&](const auto& known) { return time - known.second.seen > longestSilence; });
    for (const auto& use : reading.processes) {
        auto& process = m_processes[use.pid];
        process.load.add(time, use.busyPercent);
        process.memory.add(time, reading.memoryOf(use));
        process.seen = time;
    }
}

const CardHistory::Process* CardHistory::process(int pid) const
{
    const auto found = m_processes.find(pid);
    return found == m_processes.end() ? nullptr : &found->second;
}

} // namespace leash
