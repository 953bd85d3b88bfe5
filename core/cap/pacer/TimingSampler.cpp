#include "core/cap/pacer/TimingSampler.h"

#include <algorithm>

namespace leash {
namespace {

constexpr unsigned mostAfterSurprise = 4096;
constexpr double longestRun = 1024;

/// A longer pause says no more about how closely launches follow each other.
constexpr double mostSlicesCounted = 8;
constexpr double keptPerBatch = 7.0 / 8;

} // namespace

[[gnu::hot]] bool TimingSampler::takes(double size, double rarity)
{
    if (m_allTimedFor > 0) {
        --m_allTimedFor;
        return true;
    }
    m_runLeft -= std::max({size / rarity, 1 / m_trustedRun, m_recentSlices / m_recentLaunches / rarity});
    if (m_runLeft >= 0)
        return false;
    m_runLeft = std::uniform_real_distribution(0.0, 2.0)(m_random);
    return true;
}

void TimingSampler::noteBatch(unsigned launches, double slices)
{
    m_recentLaunches = keptPerBatch * m_recentLaunches + launches;
    m_recentSlices = keptPerBatch * m_recentSlices + std::min(slices, mostSlicesCounted);
}

void TimingSampler::noteAgreement(unsigned launches)
{
    m_trustedRun = std::clamp(1.5 * launches, m_trustedRun, longestRun);
    m_nextAllTimedFor -= std::min(launches / 8, m_nextAllTimedFor - fewestAfterSurprise);
}

void TimingSampler::noteSurprise()
{
    // Those that were in flight together are one surprise.
    if (m_allTimedFor > 0)
        return;
    m_allTimedFor = m_nextAllTimedFor;
    m_nextAllTimedFor = std::min(2 * m_nextAllTimedFor, mostAfterSurprise);
    m_trustedRun = 1;
}

} // namespace leash
