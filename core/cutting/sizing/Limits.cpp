#include "core/cutting/sizing/Limits.h"

#include <algorithm>
#include <bit>

namespace leash {
namespace {

/// Operations a second that a device will not exceed, given that compilers drop, merge and vectorise them.
double bestSpeed(const DeviceInfo& device)
{
    return device.speed() * 1e9 * (device.type == DeviceType::Cpu ? 8 : 4);
}

/// Drivers number a dispatch's work-items in 32 bits, and CUDA hardware has 65,535 groups at most in y and z.
constexpr std::uint64_t mostItems = 1ULL << 30;
constexpr std::uint64_t mostRows = 65535;

/// Several times what a compute unit holds at once, so that it is kept full while groups end unevenly.
std::uint64_t fillingGroups(const DeviceInfo& device, std::uint64_t groupSize, std::uint64_t stateBytesPerSlot)
{
    constexpr std::uint64_t items = 8192;
    constexpr std::uint64_t stateBytes = 2 << 20; // more would take a noticeable part of a slice to move
    const auto movable = stateBytes / stateBytesPerSlot;
    return device.computeUnits
        * (device.type == DeviceType::Cpu ? std::clamp<std::uint64_t>(movable, 1, 8)
                                          : std::clamp<std::uint64_t>(std::min(items / groupSize, movable), 8, 128));
}

} // namespace

std::uint64_t stateLimit(const DeviceInfo& device)
{
    return std::min({std::uint64_t{device.type == DeviceType::Gpu ? 2048U : 256U} << 20, device.memoryBytes / 16,
                     device.largestBuffer});
}

std::optional<FuelSizer::Limits> fuelLimits(const DeviceInfo& device, const Geometry& geometry,
                                            std::uint64_t stateBytesPerSlot, Duration slice, bool allAtOnce)
{
    const auto groups = geometry.groupCount();
    const auto affordable = stateLimit(device) / (stateBytesPerSlot + pool::controlBytes(1));
    if (affordable < (allAtOnce ? groups : 1))
        return std::nullopt;

    const auto filling = fillingGroups(device, geometry.groupSize(), stateBytesPerSlot);
    // Memory takes time to clear, so slots beyond those that fill the device are had only while they are small.
    const std::uint64_t spareBytes = device.type == DeviceType::Cpu ? 8 << 20 : 64 << 20;
    const auto useful = std::clamp(spareBytes / stateBytesPerSlot, filling, 128 * filling);
    const auto capacity = allAtOnce ? groups : std::min({std::bit_ceil(groups), affordable, useful});
    const auto atMost = [&](std::uint64_t count) {
        return static_cast<std::uint32_t>(allAtOnce ? capacity : std::min(count, capacity));
    };
    constexpr std::uint64_t mostTurns = 64;
    constexpr double operationsToSaveByte = 4;
    return FuelSizer::Limits{
        slice,
        atMost(device.computeUnits),
        atMost(filling),
        atMost(capacity),
        static_cast<std::uint32_t>(allAtOnce ? capacity : mostTurns * capacity),
        operationsToSaveByte * static_cast<double>(stateBytesPerSlot) / static_cast<double>(geometry.groupSize()),
        static_cast<std::uint32_t>(device.type == DeviceType::Cpu ? 0 : waveOf(device, geometry.groupSize()))};
}

RangeSizer::Limits rangeLimits(const DeviceInfo& device, const Geometry& geometry, const Way::Groups& groups,
                               Duration slice)
{
    const auto units = device.computeUnits;
    const auto most = std::min(std::max(groups.most.value_or(64 * units), 8 * units), mostItems / geometry.groupSize());
    return {slice, units, most, waveOf(device, geometry.groupSize()), groups.first, groups.firstTake};
}

Duration leastFirstDispatch(const DeviceInfo& device, const Geometry& geometry, Interval work, Protection protection)
{
    const auto groups = protection == Protection::Whole ? geometry.groupCount() : 1;
    const double perItem = groups > 1 ? (work.least + work.most) / 2 : work.most;
    const auto units = static_cast<double>(std::min(groups, device.computeUnits));
    const double speed = bestSpeed(device) * units / static_cast<double>(device.computeUnits);
    const double throughput = perItem * static_cast<double>(groups * geometry.groupSize()) / speed;

    constexpr double fastestItem = 8e9;
    return fromSeconds(std::min(std::max(throughput, work.most / fastestItem), 1e9));
}

Box nextBox(const Size3& groups, std::uint64_t first, std::uint64_t most)
{
    const auto plane = groups[0] * groups[1];
    const Size3 at{first % groups[0], first % plane / groups[0], first / plane};
    if (at[0] != 0 || most < groups[0])
        return {at, {std::min(most, groups[0] - at[0]), 1, 1}};
    if (at[1] != 0 || most < plane || groups[1] > mostRows)
        return {at, {groups[0], std::min({most / groups[0], groups[1] - at[1], mostRows}), 1}};
    return {at, {groups[0], groups[1], std::min({most / plane, groups[2] - at[2], mostRows})}};
}

} // namespace leash
