#include "core/monitor/timeline/LatencyBins.h"

#include <algorithm>
#include <cmath>

namespace leash {
namespace {

constexpr Duration shortestLatency = 1us;
constexpr Duration longestLatency = 1h;
constexpr double binsPerDoubling = 36;

} // namespace

Duration LatencyBins::Bin::latency() const
{
    return scaled(shortestLatency, std::exp2(index / binsPerDoubling));
}

void LatencyBins::add(Duration latency)
{
    const double ratio = toSeconds(std::clamp(latency, shortestLatency, longestLatency)) / toSeconds(shortestLatency);
    const auto index = static_cast<int>(std::lround(std::log2(ratio) * binsPerDoubling));
    add(std::ranges::lower_bound(m_bins, index, {}, &Bin::index), {index, 1});
}

void LatencyBins::add(const LatencyBins& other)
{
    if (m_bins.empty()) {
        m_bins = other.m_bins;
        return;
    }
    // Both are in order, and mostly have the same bins.
    auto place = m_bins.begin();
    for (const auto& bin : other.m_bins) {
        while (place != m_bins.end() && place->index < bin.index)
            ++place;
        place = add(place, bin);
    }
}

LatencyBins::Place LatencyBins::add(Place place, Bin bin)
{
    if (place == m_bins.end() || place->index != bin.index)
        return m_bins.insert(place, bin);
    place->count += bin.count;
    return place;
}

std::uint64_t LatencyBins::count() const
{
    std::uint64_t sum = 0;
    for (const auto& bin : m_bins)
        sum += bin.count;
    return sum;
}

std::optional<Duration> LatencyBins::quantile(double fraction) const
{
    const double rank = fraction * static_cast<double>(count());
    std::uint64_t seen = 0;
    for (const auto& bin : m_bins) {
        seen += bin.count;
        if (static_cast<double>(seen) >= rank)
            return bin.latency();
    }
    return std::nullopt;
}

} // namespace leash
