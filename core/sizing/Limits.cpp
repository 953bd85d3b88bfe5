#include "core/sizing/Limits.h"

#include <algorithm>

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
    constexpr std::uint64_t items = 12288;
    constexpr std::uint64_t stateBytes = 2 << 20; // more would take a noticeable part of a slice to move
    if (device.type == DeviceType::Cpu)
        return 8 * device.computeUnits;
    return std::clamp<std::uint64_t>(std::min(items / groupSize, stateBytes / stateBytesPerSlot), 8, 128)
        * device.computeUnits;
}

} // namespace

std::uint64_t stateLimit(const DeviceInfo& device)
{
    return std::min({std::uint64_t{256} << 20, device.memoryBytes / 16, device.largestBuffer});
}

std::optional<FuelSizer::Limits> fuelLimits(const DeviceInfo& device, const Geometry& geometry,
                                            std::uint64_t stateBytesPerSlot, Duration slice, bool allAtOnce)
{
    const auto groups = geometry.groupCount();
    const auto affordable = stateLimit(device) / (stateBytesPerSlot + pool::controlBytes(1));
    if (affordable < (allAtOnce ? groups : 1))
        return std::nullopt;

    const auto filling = fillingGroups(device, geometry.groupSize(), stateBytesPerSlot);
    const auto useful = filling * (device.type == DeviceType::Cpu ? 128 : 8);
    const auto capacity = allAtOnce ? groups : std::min({groups, affordable, useful});
    const auto atMost = [&](std::uint64_t count) {
        return static_cast<std::uint32_t>(allAtOnce ? capacity : std::min(count, capacity));
    };
    return FuelSizer::Limits{slice, atMost(device.computeUnits), atMost(filling), atMost(capacity)};
}

RangeSizer::Limits rangeLimits(const DeviceInfo& device, const Geometry& geometry, const std::optional<Interval>& work,
                               Duration slice)
{
    const auto groupSize = static_cast<double>(geometry.groupSize());
    const auto units = static_cast<double>(device.computeUnits);
    const double bearable =
        work ? toSeconds(slice) * bestSpeed(device) / (std::max(work->most, 1.0) * groupSize) : 64 * units;
    const double most = std::min(std::max(bearable, 8 * units), mostItems / groupSize);
    return {slice, device.computeUnits, static_cast<std::uint64_t>(most)};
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
