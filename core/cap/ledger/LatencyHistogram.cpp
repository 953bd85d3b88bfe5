#include "core/cap/ledger/LatencyHistogram.h"

#include <algorithm>
#include <cmath>

namespace leash {
namespace {

constexpr Duration shortest = 100ns;
constexpr double binsPerDoubling = 36;

} // namespace

void LatencyHistogram::add(Duration latency)
{
    const double doublings = std::log2(toSeconds(std::max(latency, shortest)) / toSeconds(shortest));
    ++m_bins.at(std::min(static_cast<std::size_t>(doublings * binsPerDoubling), m_bins.size() - 1));
    ++m_count;
    m_longest = std::max(m_longest, latency);
}

Duration LatencyHistogram::quantile(double fraction) const
{
    const auto rank = static_cast<std::uint64_t>(std::ceil(fraction * static_cast<double>(m_count)));
    std::uint64_t seen = 0;
    for (std::size_t bin = 0; bin < m_bins.size() && rank < m_count; ++bin) {
        seen += m_bins.at(bin);
        if (seen >= rank)
            return std::min(scaled(shortest, std::exp2((static_cast<double>(bin) + 0.5) / binsPerDoubling)), m_longest);
    }
    return m_longest;
}

} // namespace leash
