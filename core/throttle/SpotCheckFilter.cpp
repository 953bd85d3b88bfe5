#include "core/throttle/SpotCheckFilter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace leash {
namespace {

constexpr Duration loadMemory = 600ms;

/// Above this, we leave too little time to tell anything from.
constexpr double mostTellingShare = 0.85;

/// Spot checks that have cried wolf are not believed again for this long.
constexpr double trivialLoad = 0.08;
constexpr Duration doubtLasts = 20s;

} // namespace

double SpotCheckFilter::update(Instant now, const Sample& sample)
{
    const auto elapsed = now - std::exchange(m_updated, now).value_or(now);
    const double weight = std::min(toSeconds(elapsed) / toSeconds(loadMemory), 1.0);
    if (elapsed > 0ns) {
        m_busy = std::lerp(m_busy, sample.busy, weight);
        m_share = std::lerp(m_share, toSeconds(sample.charged) / toSeconds(elapsed), weight);
    } else {
        m_busy = m_share = sample.busy;
    }
    if (m_share > mostTellingShare)
        return now < m_doubtedUntil ? 0 : sample.spotted;

    const double measured = std::clamp((m_busy - m_share) / (1 - m_share), 0.0, 1.0);
    if (!sample.isYielding || !sample.hasCompany)
        return std::min(sample.spotted, measured);
    m_doubtedUntil = measured < trivialLoad && sample.spotted > trivialLoad ? now + doubtLasts : m_doubtedUntil;
    return measured;
}

} // namespace leash
