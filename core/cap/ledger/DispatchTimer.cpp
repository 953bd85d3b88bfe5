#include "core/cap/ledger/DispatchTimer.h"

#include <algorithm>
#include <utility>

namespace leash {

Span DispatchTimer::place(const Sighting& sighting, const std::optional<Profile>& profile)
{
    const auto earliest = std::max({sighting.sent, sighting.notBefore, m_isInOrder ? m_previousEnd : Instant{}});
    Span span{std::min(earliest, sighting.finished), sighting.finished};
    m_lastWait = m_lastHandover = 0ns;

    if (profile && !usesHostClock()) {
        const auto queued = queuedOf(sighting, *profile);
        const auto length = profile->end - profile->start;
        const auto delay = std::max(profile->start - queued, 0ns);
        const bool isPossible = length >= 0ns && length <= scaled(sighting.finished - sighting.sent, 1.1) + 100us
            && profile->end != 0ns && profile->start != std::exchange(m_previousStart, profile->start);
        // News of the end can be late on a busy host, so one dispatch that seems too short proves nothing.
        const bool seemsShort = 2 * (delay + length) + 200us < sighting.stillRunning - sighting.sent;
        m_doubts = !isPossible || seemsShort ? m_doubts + 1 : 0;

        if (isPossible && !usesHostClock()) {
            const auto start = std::min(std::max(sighting.sent + delay, earliest), sighting.finished - length);
            span = {start, start + length};
            timeWait(sighting, {queued, profile->start, profile->end});
        }
    } else if (!profile) {
        m_doubts = mostDoubts;
    }
    m_previousEnd = span.end;
    return span;
}

Span DispatchTimer::presumeEnd(Instant end)
{
    m_lastWait = 0ns;
    m_previousEnd = end;
    return {end, end};
}

Duration DispatchTimer::queuedOf(const Sighting& sighting, const Profile& profile)
{
    const auto isPossible = [&](Duration queued) {
        constexpr Duration slack = 100ms;
        return profile.start - queued > -slack && profile.start - queued < sighting.finished - sighting.sent + slack;
    };
    if (isPossible(profile.queued))
        return profile.queued;
    if (!m_hostOffset || !isPossible(m_hostOffset->onDevice(sighting.sent)))
        m_hostOffset.emplace();
    m_hostOffset->noteStart(sighting.sent, profile.start);
    return m_hostOffset->onDevice(sighting.sent);
}

void DispatchTimer::timeWait(const Sighting& sighting, const Profile& profile)
{
    // The host may have been held up anywhere between sending and flushing, so none of that time counts.
    const auto ready = profile.queued + std::max(sighting.flushed - sighting.sent, 0ns);
    const auto previousEnd = std::exchange(m_previousDeviceEnd, std::max(m_previousDeviceEnd, profile.end));
    if (ready >= previousEnd)
        m_quickestStart = std::clamp(profile.start - ready, 0ns, m_quickestStart);
    m_lastWait = std::max(profile.start - std::max(ready + m_quickestStart, previousEnd), 0ns);
    if (ready + m_quickestStart < previousEnd)
        m_lastHandover = m_quickestHandover = std::min(m_quickestHandover, m_lastWait);
}

} // namespace leash
