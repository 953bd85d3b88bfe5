#include "core/cutting/sizing/Forecast.h"

#include <algorithm>

namespace leash {
namespace {

using Seconds = Forecast::Seconds;

/// On a GPU, each operation of a work-item waits for the last. Accesses of memory wait several times longer than this,
/// but a few are usually under way together.
constexpr Seconds operationLatency = 1ns;
constexpr Seconds accessLatency = 80ns;

/// GPUs have the bandwidth for one word in about this many operations.
constexpr double operationsPerAccess = 64;

/// Starting a work-item that does nothing.
constexpr double leastOperations = 8;

constexpr std::uint64_t lanes = 32;

} // namespace

std::uint64_t waveOf(const DeviceInfo& device, std::uint64_t groupSize)
{
    constexpr std::uint64_t itemsPerUnit = 2048;
    constexpr std::uint64_t groupsPerUnit = 32;
    const bool isCpu = device.type == DeviceType::Cpu;
    return device.computeUnits * (isCpu ? 1 : std::clamp<std::uint64_t>(itemsPerUnit / groupSize, 1, groupsPerUnit));
}

Forecast Forecast::of(const Launch& launch, const Analysis& analysis, const DeviceInfo& device)
{
    const auto groupSize = launch.geometry.groupSize();
    Forecast forecast{std::max<std::uint64_t>(launch.geometry.groupCount(), 1), waveOf(device, groupSize)};
    if (!analysis.work || !analysis.accesses)
        return forecast;

    const auto facts = launch.facts();
    const double operations = std::max(analysis.work->bounds(facts).most, leastOperations);
    const auto units = static_cast<double>(device.computeUnits);
    const Seconds operationOnUnit(units / (device.speed() * 1e9));
    if (device.type == DeviceType::Cpu) {
        // A core runs a group's work-items one after another.
        const auto alone = operations * static_cast<double>(groupSize) * operationOnUnit;
        forecast.bound = {alone, alone / units};
        return forecast;
    }
    const double accesses = std::max(analysis.accesses->bounds(facts).most, 0.0);
    const std::uint64_t items = (groupSize + lanes - 1) / lanes * lanes;
    const auto busy = (operations + operationsPerAccess * accesses) * static_cast<double>(items) * operationOnUnit;
    const auto alone = std::max(operations * operationLatency + accesses * accessLatency, busy);
    const auto wave = static_cast<double>(forecast.wave);
    const auto perGroup = std::max(busy / units, alone / wave);
    forecast.bound = {alone, perGroup, perGroup * wave / 4};
    return forecast;
}

Duration Forecast::worstCaseOf(std::uint64_t someGroups) const
{
    if (!bound)
        return unbounded;
    const auto time = std::max(bound->alone, bound->perGroup * static_cast<double>(someGroups));
    return std::chrono::ceil<Duration>(std::min<Seconds>(time, unbounded));
}

Duration Forecast::perWave(Duration time) const
{
    return scaled(time, static_cast<double>(wave) / static_cast<double>(std::max(groups, wave)));
}

std::uint64_t Forecast::groupsWithin(Duration time) const
{
    const auto [alone, perGroup, tail] = bound.value();
    return static_cast<std::uint64_t>(std::clamp(std::max<Seconds>(time, alone) / perGroup, 1.0, 1e18));
}

} // namespace leash
