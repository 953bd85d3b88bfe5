#include "core/throttle/SpotCheckFilter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace leash {
namespace {

constexpr Duration shortestMemory = 300ms;
constexpr int dispatchesInMemory = 3;
constexpr double longestFades = 0.95; // with each dispatch

/// The card gives its load at least this late, and so seems busier than it is for a while after we have made room.
constexpr Duration loadLag = 150ms;
constexpr int memoriesToSettle = 3;

/// Above this, we leave too little time to tell anything from. The load that a trial assumes brings us under it.
constexpr double mostTellingShare = 0.85;
constexpr double assumedLoad = 0.2;

constexpr double alarmingLoad = 0.15;
constexpr double trivialLoad = 0.08;

/// An alarm that has cried wolf is not believed again for this long, but the other still is.
constexpr Duration doubtLasts = 20s;

} // namespace

void SpotCheckFilter::noteDispatch(Span charged, bool repeatsTheLast)
{
    // What came before the first sample has no load to be held against.
    if (!m_updated)
        return;
    m_uncounted.push_back(charged);
    m_longestLately = std::max(charged.length(), scaled(m_longestLately, longestFades));
    if (!repeatsTheLast)
        m_launches = {};
    m_launches.note(charged.length());
}

double SpotCheckFilter::update(Instant now, const Sample& sample)
{
    const auto memory = std::max(shortestMemory, dispatchesInMemory * m_longestLately);
    if (const auto elapsed = now - std::exchange(m_updated, now).value_or(now); elapsed > 0ns) {
        const double weight = std::min(toSeconds(elapsed) / toSeconds(memory), 1.0);
        m_busy.follow(sample.busy, weight);
        m_share.follow(toSeconds(takeChargesUntil(now - loadLag)) / toSeconds(elapsed), weight);
    } else {
        m_busy = m_share = {sample.busy, sample.busy};
    }

    const auto load = othersLoad();
    const bool isSpotted = m_spotChecks.note(now, sample.spotted > alarmingLoad);
    const bool isFelt = m_slowdown.note(now, m_launches.isSeen());
    const bool isAlarmed = sample.hasCompany && (isSpotted || isFelt);
    if (!m_trialBegan) {
        // Until a dispatch has ended, the job may yet turn out to have better signs to go by.
        if (!isAlarmed || m_longestLately == 0ns || load.value_or(1) < trivialLoad)
            return 0;
        m_trialBegan = now;
        // Enough for the jobs to yield at once.
        return 1;
    }

    const auto settling = memoriesToSettle * memory;
    const bool hasSettled = now - *m_trialBegan >= settling;
    if (load ? sample.hasCompany && *load >= trivialLoad : isAlarmed)
        m_lastBusy = now;
    // One low figure can come of where a long dispatch fell.
    if (sample.isYielding && (!hasSettled || now - m_lastBusy < memory))
        return hasSettled ? std::max(load.value_or(0), assumedLoad) : assumedLoad;
    m_trialBegan.reset();
    // Jobs that have better signs to go by pay no heed to a trial, which then proves nothing.
    if (sample.isYielding) {
        m_spotChecks.doubtIfLately(now, 2 * settling);
        m_slowdown.doubtIfLately(now, 2 * settling);
    }
    return 0;
}

Duration SpotCheckFilter::takeChargesUntil(Instant horizon)
{
    Duration taken{};
    for (auto& span : m_uncounted) {
        const auto part = std::clamp(horizon - span.start, 0ns, span.length());
        span.start += part;
        taken += part;
    }
    std::erase_if(m_uncounted, [](Span span) { return span.length() == 0ns; });
    return taken;
}

std::optional<double> SpotCheckFilter::othersLoad() const
{
    if (m_share.twice > mostTellingShare)
        return std::nullopt;
    return std::clamp((m_busy.twice - m_share.twice) / (1 - m_share.twice), 0.0, 1.0);
}

void SpotCheckFilter::Mean::follow(double value, double weight)
{
    once = std::lerp(once, value, weight);
    twice = std::lerp(twice, once, weight);
}

bool SpotCheckFilter::Alarm::note(Instant now, bool isRaised)
{
    if (isRaised)
        lastRaised = now;
    return isRaised && now >= doubtedUntil;
}

void SpotCheckFilter::Alarm::doubtIfLately(Instant now, Duration lately)
{
    if (now - lastRaised < lately)
        doubtedUntil = now + doubtLasts;
}

} // namespace leash
