#include "core/throttle/Debt.h"

namespace leash {

void Debt::advance(Instant now, Cap cap)
{
    // Processes read the clock before they publish, so their instants can arrive slightly out of order.
    if (now > m_updated) {
        const auto drained = scaled(now - m_updated, m_cap.fraction());
        const auto paid = std::min(drained, m_owed);
        m_owed -= paid;
        m_unused += drained - paid;
        m_updated = now;
    }
    m_cap = cap;
}

void Debt::backdate(Instant now, Cap cap)
{
    advance(now, cap);
    m_owed = std::max(m_owed, m_owedWhenReserved - scaled(m_updated - m_reserved, cap.fraction()));
}

Duration Debt::timeUntil(Duration level) const
{
    return m_owed <= level ? 0ns : scaled(m_owed - level, 1 / m_cap.fraction()) + 1us;
}

Debt::Reservation Debt::reserve(Duration amount)
{
    m_owedWhenReserved = m_owed += amount;
    m_reserved = m_updated;
    return {amount, m_unused};
}

void Debt::settle(const Reservation& reservation, Duration used)
{
    auto excess = used - reservation.amount;
    // A dispatch that outlasted its reservation has been paying its way while it ran.
    if (excess > 0ns)
        excess -= std::min({excess, m_unused - reservation.unusedBefore, scaled(used, m_cap.fraction())});
    m_owed = std::max(m_owed + excess, 0ns);
    m_owedWhenReserved += excess;
}

} // namespace leash
