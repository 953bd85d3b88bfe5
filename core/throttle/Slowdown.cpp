#include "core/throttle/Slowdown.h"

#include <algorithm>

namespace leash {
namespace {

constexpr Duration latelyMemory = 100ms; // of device time
constexpr double usualLastsLonger = 25;

/// More than a card loses by lowering its clock as it warms.
constexpr double tellingRatio = 1.12;

/// Together these keep one stall, however long, under that ratio.
constexpr double mostRatio = 1.3;
constexpr double mostWeight = 0.35;

/// Shorter launches scatter too much.
constexpr Duration shortestTelling = 8ms;

} // namespace

void Slowdown::note(Duration took)
{
    if (m_usual == 0ns)
        m_usual = m_lately = took;
    const auto counted = std::min(took, scaled(m_usual, mostRatio));
    const double weight = std::min(toSeconds(counted) / toSeconds(latelyMemory), mostWeight);
    m_lately += scaled(counted - m_lately, weight);
    m_usual += scaled(counted - m_usual, weight / usualLastsLonger);
    // A launch is at its usual when nobody is in its way, so that is quick to fall.
    m_usual = std::min(m_usual, m_lately);
}

bool Slowdown::isSeen() const
{
    return m_usual >= shortestTelling && m_lately > scaled(m_usual, tellingRatio);
}

} // namespace leash
