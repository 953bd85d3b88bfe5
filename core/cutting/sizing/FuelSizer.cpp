#include "core/cutting/sizing/FuelSizer.h"

#include "core/cutting/sizing/Growth.h"

#include <algorithm>
#include <utility>

namespace leash {
namespace {

/// Operations for each work-item in a loop that has not been measured: some microseconds.
constexpr double firstWork = 2048;

/// Most launches have groups that finish with fuel to spare, so there is more of it than would fit the slice if none
/// did.
constexpr double overbooking = 1.5;

bool ranDryIn(const pool::Tally& tally, std::size_t loopClass)
{
    return (tally.dryClasses >> loopClass & 1) != 0;
}

double dryShare(const pool::Tally& tally)
{
    return static_cast<double>(tally.suspended) / tally.active;
}

/// The part of the work that the dispatch could have done which it surely did. A group counts as dry when one of its
/// work-items is; those that had finished count against it by up to half, since they may idle in a running wave.
double burntShare(const pool::Tally& tally)
{
    constexpr double prior = 4; // keeps a handful of samples from deciding
    return dryShare(tally) * std::clamp((tally.drySamples + prior) / (tally.sampledGroups() + prior), 0.5, 1.0);
}

} // namespace

std::uint32_t FuelSizer::Limits::taperFor(std::uint32_t load) const
{
    return load > wave ? std::min(wave * 3 / 2, load / 2) : 0;
}

FuelSizer::FuelSizer(const Limits& limits, const std::vector<double>& weights)
    : m_limits(limits)
    , m_width(limits.fewest)
{
    for (const double weight : weights) {
        m_allowances.push_back({std::max(1.0, firstWork / weight), static_cast<double>(limits.fewest)});
        m_leastIterations.push_back(std::max(1.0, limits.leastWork / weight));
    }
}

void FuelSizer::recall(const Memory& memory)
{
    const double share = std::min(toSeconds(m_limits.slice) / toSeconds(memory.slice), 1.0) / fastestGrowth;
    for (std::size_t loopClass = 0; loopClass < std::min(m_allowances.size(), memory.allowances.size()); ++loopClass) {
        const auto [iterations, groups] = memory.allowances[loopClass];
        m_allowances[loopClass] = {std::max(1.0, iterations * share), groups};
    }
    const auto width = std::max(std::min<double>(memory.width, m_limits.filling), memory.width * share);
    m_width =
        std::clamp(static_cast<std::uint32_t>(width), m_limits.fewest, std::max(m_limits.most, m_limits.capacity));
}

FuelSizer::Size FuelSizer::sizeFor(std::uint32_t load) const
{
    Size size{m_width, load};
    for (std::size_t loopClass = 0; loopClass < m_allowances.size(); ++loopClass)
        size.iterations.push_back(std::max(m_leastIterations[loopClass], m_allowances[loopClass].at(load)));
    return size;
}

void FuelSizer::setSlice(Duration slice)
{
    const double ratio = toSeconds(slice) / toSeconds(std::exchange(m_limits.slice, slice));
    if (ratio >= 1)
        return;
    for (auto& allowance : m_allowances)
        allowance.iterations = std::max(1.0, allowance.iterations * ratio);
    m_expected = scaled(m_expected, ratio);
}

void FuelSizer::learn(const Size& size, const pool::Tally& tally, Duration took)
{
    if (tally.active == 0)
        return;
    const double ratio = toSeconds(m_limits.slice) / toSeconds(std::max<Duration>(took, 1us));
    const double growth = std::min(ratio * std::min(overbooking * burntShare(tally), 1.0), fastestGrowth);

    for (std::size_t loopClass = 0; loopClass < m_allowances.size(); ++loopClass) {
        auto& allowance = m_allowances[loopClass];
        const double had = size.iterations[loopClass];
        if (growth > 1 && ranDryIn(tally, loopClass)) {
            allowance = {std::min<double>(had * growth, pool::fuel), static_cast<double>(tally.active)};
        } else if (ratio < 1 && (ranDryIn(tally, loopClass) || ratio < 0.7)) {
            // Far over the slice, the time may have gone into a loop that was then left behind.
            allowance.iterations *= std::min(1.0, std::max(1.0, had * ratio) / allowance.at(size.load));
        }
    }
    m_expected = ratio < 1 ? std::max(m_limits.slice, m_width == m_limits.fewest ? took : 0ns)
                           : scaled(took, std::max(growth, 1.0));
    adjustWidth(size, tally, ratio);
}

void FuelSizer::adjustWidth(const Size& size, const pool::Tally& tally, double ratio)
{
    // As a multiple of the least that is allowed.
    double fewestIterations = pool::fuel;
    for (std::size_t loopClass = 0; loopClass < size.iterations.size(); ++loopClass) {
        if (ranDryIn(tally, loopClass))
            fewestIterations = std::min(fewestIterations, size.iterations[loopClass] / m_leastIterations[loopClass]);
    }
    const bool mostlyDry = dryShare(tally) > 0.9;
    const bool fuelSetsTime = dryShare(tally) > 0.5 && fewestIterations >= 2;
    m_fullDispatches = mostlyDry && ratio < 2 ? m_fullDispatches + 1 : 0;

    double width = m_width;
    if (ratio < 0.8 && !fuelSetsTime) {
        width = std::min(width, tally.active * ratio);
    } else if (m_fullDispatches >= 4 && m_width > m_limits.filling) {
        // Long groups gain nothing from more slots, and their state is moved in every dispatch.
        width = m_limits.filling;
    } else if (tally.active >= size.width && size.width < m_limits.filling) {
        const double room = mostlyDry ? std::max(ratio, fewestIterations / 8) : ratio;
        width = std::max(width, std::min<double>(size.width * std::min(room, fastestGrowth), m_limits.filling));
    } else if (tally.active >= size.width && dryShare(tally) < 0.35 && ratio > 1.5 && !m_lastWasDry) {
        // These groups began and ended within the dispatch; they were not the end of long ones.
        width = std::max(width, std::min(ratio / 1.2, fastestGrowth) * size.width);
    }
    m_lastWasDry = dryShare(tally) > 0.5;
    const auto whole = static_cast<std::uint32_t>(std::min<double>(width, std::max(m_limits.most, m_limits.capacity)));
    m_width = whole == m_limits.capacity ? whole : std::max(whole / m_limits.fewest, 1U) * m_limits.fewest;
}

pool::Tariff tariffFor(double iterations)
{
    const auto price = static_cast<std::uint32_t>(std::max(1.0, pool::fuel / std::max(1.0, iterations)));
    return {price, UINT32_MAX / price};
}

} // namespace leash
