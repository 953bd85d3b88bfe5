#include "core/cutting/sizing/RangeSizer.h"

#include "core/cutting/sizing/Growth.h"

#include <algorithm>
#include <utility>

namespace leash {
namespace {

/// Where one group already outlasts the slice, more are added for as long as that costs no more than this.
constexpr double toleranceOverFloor = 1.25;

/// The floor is measured again this often while it is in force, in case the groups have become cheaper.
constexpr unsigned floorLifetime = 32;

} // namespace

RangeSizer::RangeSizer(const Limits& limits)
    : m_limits(limits)
    , m_groups(evened(static_cast<double>(limits.first)))
    , m_lastGroups(limits.first)
    , m_lastTime(limits.firstTake)
{
}

std::uint64_t RangeSizer::evened(double groups) const
{
    const auto wave = std::max(m_limits.wave, m_limits.fewest);
    const auto wholeOf = [&](std::uint64_t unit) {
        return static_cast<std::uint64_t>(groups / static_cast<double>(unit) + 0.25) * unit;
    };
    const auto even = wholeOf(wave) > 0 ? wholeOf(wave) : wholeOf(m_limits.fewest);
    return std::clamp(even, m_limits.fewest, std::max(m_limits.fewest, m_limits.most));
}

Duration RangeSizer::expected(std::uint64_t groups) const
{
    const auto inProportion = scaled(m_lastTime, static_cast<double>(groups) / static_cast<double>(m_lastGroups));
    return std::clamp(inProportion, m_floor, std::max(m_limits.slice, scaled(m_floor, toleranceOverFloor)));
}

void RangeSizer::setSlice(Duration slice)
{
    if (slice < m_limits.slice && m_lastTime > 0ns) {
        const double ratio = toSeconds(std::max(slice, m_floor)) / toSeconds(expected(m_groups));
        m_groups = std::min(m_groups, evened(static_cast<double>(m_groups) * ratio));
    }
    m_limits.slice = slice;
}

void RangeSizer::learn(std::uint64_t planned, std::uint64_t sent, Duration took)
{
    took = std::max<Duration>(took, 1us);
    const auto groupsBefore = std::exchange(m_lastGroups, sent);
    const auto timeBefore = std::exchange(m_lastTime, took);
    // Groups that wait on memory take as long whether the device is full or nearly empty.
    const bool wasNoQuicker = timeBefore > 0ns && sent < m_limits.wave && sent * 5 <= groupsBefore * 4
        && took > m_limits.slice && timeBefore <= scaled(took, toleranceOverFloor);
    if (sent <= m_limits.fewest || wasNoQuicker) {
        m_floor = took;
        m_sinceFloor = 0;
    }
    m_floor = std::min(m_floor, took);

    const auto target = std::max(m_limits.slice, scaled(m_floor, toleranceOverFloor));
    if (target > m_limits.slice && ++m_sinceFloor > floorLifetime) {
        m_groups = m_limits.fewest;
        return;
    }
    const double ratio = std::min(toSeconds(target) / toSeconds(took), fastestGrowth);
    auto groups = evened(static_cast<double>(sent) * ratio);
    if (wasNoQuicker)
        groups = std::max(groups, evened(static_cast<double>(std::min(groupsBefore, m_limits.wave))));
    else if (groups <= sent && ratio > 1.15 && took <= scaled(m_floor, toleranceOverFloor))
        groups = evened(static_cast<double>(sent + m_limits.fewest));

    // A remnant that was quick says nothing against the size that was planned.
    m_groups = sent < planned && ratio >= 1 ? std::max(groups, m_groups) : groups;
}

} // namespace leash
