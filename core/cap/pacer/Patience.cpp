#include "core/cap/pacer/Patience.h"

#include <algorithm>

namespace leash {
namespace {

constexpr Duration longestWait = 2s;

/// Work that ends this soon after the thread was let go has been waiting for it.
constexpr Duration promptly = 50ms;

} // namespace

bool Patience::lasts(Instant now, Instant due)
{
    if (m_launchesLeft == 0 && now >= std::max(due, m_gaveUp.value_or(due)) + longestWait) {
        m_gaveUp = now;
        m_launchesLeft = m_launchesLet = std::clamp<std::uint64_t>(4 * m_launchesLet, 1, 1 << 20);
    }
    if (m_launchesLeft == 0)
        return !m_isInVain;
    --m_launchesLeft;
    return false;
}

void Patience::noteEnd(Instant end)
{
    m_isInVain |= m_gaveUp && abs(end - *m_gaveUp) < promptly;
    m_gaveUp.reset();
    m_launchesLet = m_launchesLeft = 0;
}

} // namespace leash
