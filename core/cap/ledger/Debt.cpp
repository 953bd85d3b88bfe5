#include "core/cap/ledger/Debt.h"

namespace leash {
namespace {

constexpr Duration evensOutOver = 100ms;

/// Even at the ends of the scale, a job that is slow to wake does not lose its turn.
constexpr Duration leastSavings = 2ms;

constexpr Duration mostBackdated = 20ms;

} // namespace

Duration Debt::mostSaved(Cap cap)
{
    return std::max(scaled(evensOutOver, cap.fraction() * (1 - cap.fraction())), leastSavings);
}

void Debt::advance(Instant now, Cap cap)
{
    // Processes read the clock before they publish, so their instants can arrive slightly out of order.
    if (now > m_updated) {
        const auto drained = scaled(now - m_updated, m_cap.fraction());
        const auto paid = std::min(drained, m_owed + mostSaved(m_cap));
        m_owed -= paid;
        m_unused += drained - paid;
        m_updated = now;
    }
    m_cap = cap;
    m_owed = std::max(m_owed, -mostSaved(m_cap));
}

void Debt::backdate(Instant now, Cap cap)
{
    const double lowering = m_cap.fraction() - cap.fraction();
    advance(now, cap);
    if (const auto since = m_updated - m_reserved; lowering > 0 && since < mostBackdated)
        m_owed += scaled(since, lowering);
}

Duration Debt::timeUntil(Duration level) const
{
    const auto over = m_owed - std::max(level, -mostSaved(m_cap));
    return over <= 0ns ? 0ns : scaled(over, 1 / m_cap.fraction()) + 1us;
}

Debt::Reservation Debt::reserve(Duration amount)
{
    m_owed += amount;
    m_reserved = m_updated;
    return {amount, m_unused, m_cap};
}

void Debt::settle(const Reservation& reservation, Usage usage)
{
    auto excess = usage.busy - reservation.amount;
    // A dispatch that outlasted its reservation has been paying its way while it ran.
    const auto earned = scaled(usage.window.length(), std::max(m_cap, reservation.cap).fraction());
    if (excess > 0ns)
        excess -= std::min({excess, m_unused - reservation.unusedBefore, earned});
    m_owed = std::max(m_owed + excess, -mostSaved(m_cap));
}

} // namespace leash
