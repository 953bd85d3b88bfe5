#include "core/throttle/DispatchStatistics.h"

#include <cmath>

namespace leash {
namespace {

constexpr Duration recentPast = 500ms;

double ratioOf(Duration part, Duration whole)
{
    return whole > 0ns ? std::min(toSeconds(part) / toSeconds(whole), 1.0) : 0;
}

} // namespace

void DispatchStatistics::add(Span span)
{
    if (m_latencies.count() == 0)
        m_all = {span.start, span.start};
    // A pause is not a measure of how fast the job goes.
    const auto passed = std::min(span.end - m_all.end, 100 * span.length() + recentPast);
    const double kept = std::exp(-toSeconds(passed) / toSeconds(recentPast));
    m_recentBusy = scaled(m_recentBusy, kept) + span.length();
    m_recentElapsed = scaled(m_recentElapsed, kept) + passed;

    m_latencies.add(span.length());
    m_busy += span.length();
    m_all.end = span.end;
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
