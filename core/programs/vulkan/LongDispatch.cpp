#include "core/programs/vulkan/LongDispatch.h"

#include "core/cutting/sizing/Forecast.h"

namespace leash::layer::vulkan {
namespace {

/// Cheap groups may be followed by costly ones, so the parts of a dispatch that is new stay this small.
constexpr std::uint64_t mostGroupsPerUnit = 64;
constexpr std::uint64_t fewestParts = 256;

RangeSizer::Limits limitsOf(const DeviceInfo& device, std::uint64_t groupSize, std::uint64_t groups,
                            std::optional<Duration> estimate, Duration slice)
{
    const auto units = device.computeUnits;
    RangeSizer::Limits limits{slice, units, std::max(mostGroupsPerUnit * units, groups / fewestParts),
                              waveOf(device, groupSize), units};
    if (estimate) {
        const double share = std::min(toSeconds(slice) / toSeconds(std::max(*estimate, 1ns)), 1.0);
        limits.first = std::max(static_cast<std::uint64_t>(share * static_cast<double>(groups)), units);
        limits.firstTake = scaled(*estimate, static_cast<double>(limits.first) / static_cast<double>(groups));
        limits.most = std::max(mostGroupsPerUnit * units, 2 * limits.first);
    }
    return limits;
}

} // namespace

LongDispatch::LongDispatch(const DeviceInfo& device, std::uint64_t groupSize, std::uint64_t groups,
                           std::optional<Duration> estimate, Duration slice)
    : m_groups(groups)
    , m_sizer(limitsOf(device, groupSize, groups, estimate, slice))
{
}

LongDispatch::Part LongDispatch::next(std::uint64_t mostGroups, Duration slice)
{
    const std::scoped_lock lock(m_mutex);
    m_sizer.setSlice(slice);
    auto planned = m_sizer.groups();
    // Behind a semaphore that has yet to be signalled nothing can be measured, and each part reserves a slice.
    if (!m_sizer.isMeasured() && m_groupsSent > 0)
        planned = std::max(planned, m_groups / fewestParts);
    const auto groups = std::min(planned, mostGroups);
    m_groupsSent += groups;
    return {groups, planned, m_sizer.isMeasured() ? std::optional(m_sizer.expected(groups)) : std::nullopt};
}

Duration LongDispatch::learn(std::uint64_t planned, std::uint64_t groups, Duration took)
{
    const std::scoped_lock lock(m_mutex);
    m_sizer.learn(planned, groups, took);
    m_groupsTimed += groups;
    m_time += took;
    return scaled(m_time, static_cast<double>(m_groups) / static_cast<double>(m_groupsTimed));
}

} // namespace leash::layer::vulkan
