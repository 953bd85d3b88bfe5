#include "core/cutting/sizing/Trust.h"

#include "core/cutting/sizing/Growth.h"

namespace leash {
namespace {

constexpr double longSlices = 4;
constexpr unsigned launchesForFirstTrial = 8;
constexpr unsigned launchesOnTrial = 3;

/// A launch of many dispatches has shown as many brief groups as several small launches would.
constexpr int mostWeight = 3;
constexpr int slicesForWeight = 16;

constexpr double bearableCost = 1.1;

/// Handing a launch to another thread and queue, and back.
constexpr Duration handover = 150us;

} // namespace

Trust::Trust(Duration slice, unsigned credit)
    : m_slice(slice)
    , m_needed(launchesForFirstTrial)
    , m_launches(credit)
{
}

unsigned Trust::credit() const
{
    if (m_stage == Stage::Earning)
        return m_needed == launchesForFirstTrial ? m_launches : 0;
    return m_stage == Stage::Lost ? 0 : launchesForFirstTrial;
}

bool Trust::covers(const Forecast& launch) const
{
    // Arguments that allow more work than ever before are a warning.
    return (m_stage == Stage::OnTrial || m_stage == Stage::Earned) && launch.worstCaseOf(1) <= m_mostAlone;
}

Duration Trust::expectedOf(const Forecast& launch) const
{
    // Fewer groups than a wave are no quicker, but more may be slower even within one.
    const auto groups = std::max(launch.groups, std::min(launch.wave, m_groups));
    return fromSeconds(std::min(toSeconds(m_took) * static_cast<double>(groups) / static_cast<double>(m_groups),
                                toSeconds(Forecast::unbounded)));
}

void Trust::note(const Forecast& launch, Duration took)
{
    if (launch.groups >= m_groups / 2 || took > std::max(expectedOf(launch), m_slice / 2)) {
        m_groups = launch.groups;
        m_took = took;
    }
}

void Trust::noteCut(const Forecast& launch, Duration took)
{
    if (m_stage == Stage::Lost)
        return;
    // Without some slack, a kernel near the limit would be trusted in every other run.
    const bool hasFullCredit = m_stage == Stage::Earning && m_launches >= m_needed;
    const bool wasBrief = launch.perWave(took) <= slices((hasFullCredit ? 2 : 1) * longSlices * m_slowdown, m_slice);
    if (wasBrief)
        m_mostAlone = std::max(m_mostAlone, launch.worstCaseOf(1));
    if (m_stage != Stage::Earning)
        return;
    note(launch, took);
    m_lastCut = launch.perWave(took + handover);
    m_launches = wasBrief ? m_launches + std::clamp<unsigned>(took / (slicesForWeight * m_slice), 1, mostWeight) : 0;
    if (m_launches >= m_needed) {
        m_stage = Stage::OnTrial;
        m_launches = 0;
        m_quickestTrusted = Duration::max();
    }
}

void Trust::noteTrusted(const Forecast& launch, Duration took, Duration longestDispatch)
{
    note(launch, took);
    if (longestDispatch > slices(longSlices, m_slice))
        m_stage = Stage::Lost;
    if (m_stage != Stage::OnTrial)
        return;
    m_quickestTrusted = std::min(m_quickestTrusted, launch.perWave(took));
    if (++m_launches < launchesOnTrial)
        return;
    m_launches = 0;
    m_needed *= 4;
    m_stage = m_lastCut > scaled(m_quickestTrusted, bearableCost) ? Stage::Earned : Stage::Earning;
}

} // namespace leash
