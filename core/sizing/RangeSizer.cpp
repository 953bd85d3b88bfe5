#include "core/sizing/RangeSizer.h"

#include "core/sizing/Growth.h"

#include <algorithm>
#include <cmath>

namespace leash {
namespace {

/// Where one group already outlasts the slice, more are added for as long as that costs no more than this.
constexpr double toleranceOverFloor = 1.25;

/// The floor is measured again this often while it is in force, in case the groups have become cheaper.
constexpr unsigned floorLifetime = 32;

} // namespace

RangeSizer::RangeSizer(const Limits& limits)
    : m_limits(limits)
    , m_groups(limits.fewest)
{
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
        const auto rows = static_cast<std::uint64_t>(static_cast<double>(m_groups) * ratio) / m_limits.fewest;
        m_groups = std::min(m_groups, std::max<std::uint64_t>(rows, 1) * m_limits.fewest);
    }
    m_limits.slice = slice;
}

void RangeSizer::learn(std::uint64_t planned, std::uint64_t sent, Duration took)
{
    m_lastGroups = sent;
    m_lastTime = took = std::max<Duration>(took, 1us);
    if (sent <= m_limits.fewest) {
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
    const double rows = static_cast<double>(sent) * ratio / static_cast<double>(m_limits.fewest);
    const bool climbsFloor = target > m_limits.slice && ratio > 1.15;
    auto groups = static_cast<std::uint64_t>(climbsFloor ? std::ceil(rows) : rows) * m_limits.fewest;

    // A remnant that was quick says nothing against the size that was planned.
    if (sent < planned && ratio >= 1)
        groups = std::max(groups, m_groups);
    m_groups = std::clamp(groups, m_limits.fewest, std::max(m_limits.fewest, m_limits.most));
}

} // namespace leash
