#include "core/cap/ledger/DispatchStatistics.h"

#include <algorithm>
#include <cmath>

namespace leash {
namespace {

constexpr Duration recentPast = 500ms;

double ratioOf(Duration part, Duration whole)
{
    return whole > 0ns ? std::min(toSeconds(part) / toSeconds(whole), 1.0) : 0;
}

} // namespace

void DispatchStatistics::add(Duration length, Usage paid)
{
    const auto [start, end] = paid.window;
    if (m_latencies.count() == 0)
        m_all = {start, start};
    const auto fresh = m_covered.add(paid);
    // A pause is not a measure of how fast the job goes.
    const auto passed = std::clamp(end - m_all.end, 0ns, 100 * length + recentPast);
    const double kept = std::exp(-toSeconds(passed) / toSeconds(recentPast));
    m_recentBusy = scaled(m_recentBusy, kept) + fresh;
    m_recentElapsed = scaled(m_recentElapsed, kept) + passed;

    m_latencies.add(length);
    m_busy += fresh;
    m_all = {std::min(m_all.start, start), std::max(m_all.end, end)};
}

double DispatchStatistics::share() const
{
    return ratioOf(m_busy, elapsed());
}

double DispatchStatistics::recentShare() const
{
    return ratioOf(m_recentBusy, m_recentElapsed);
}

} // namespace leash
