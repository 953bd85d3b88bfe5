#include "core/cap/pacer/LaunchPrice.h"

#include <algorithm>
#include <bit>

namespace leash {
namespace {

constexpr unsigned agreeingWhenSteady = 8;

/// Timing the very same tiny launch gives figures this far apart.
constexpr Duration timingScatter = 15us;

constexpr Duration longestSlight = 200us;

} // namespace

std::size_t LaunchPrice::placeOf(Duration worstCase)
{
    return std::min<std::size_t>(std::bit_width(static_cast<std::uint64_t>(worstCase / 100ns)), 31);
}

[[gnu::hot]] LaunchPrice::Quote LaunchPrice::quote(Duration worstCase) const
{
    const auto& [mean, soonest, agreeing, slight] = m_entries.at(placeOf(worstCase));
    return {mean, soonest, agreeing > 0, agreeing >= agreeingWhenSteady, slight >= agreeingWhenSteady};
}

bool LaunchPrice::agrees(Duration took, Duration expected)
{
    return abs(took - expected) <= expected / 4 + timingScatter;
}

bool LaunchPrice::add(Duration worstCase, Duration took)
{
    const std::scoped_lock lock(m_mutex);
    auto& entry = m_entries.at(placeOf(worstCase));
    const Duration mean = entry.mean;
    const bool isAlike = entry.agreeing > 0 && agrees(took, mean);
    const auto agreeing = isAlike ? std::min(entry.agreeing + 1, agreeingWhenSteady) : 1;
    entry.soonest = entry.agreeing > 0 ? std::min(took, mean) : took;
    // The first few weigh more, since a kernel's first launch is slow.
    entry.mean = mean + (took - mean) / std::min(agreeing, 4U);
    entry.slight = took <= longestSlight ? std::min(entry.slight + 1, agreeingWhenSteady) : 0;
    return entry.agreeing.exchange(agreeing) == agreeingWhenSteady && !isAlike;
}

} // namespace leash
