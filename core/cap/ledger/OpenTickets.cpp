#include "core/cap/ledger/OpenTickets.h"

#include <algorithm>

namespace leash {

void OpenTickets::open(std::size_t seat, Instant issued, Duration expected)
{
    *std::ranges::min_element(m_tickets, {}, &Ticket::issued) = {seat, issued, expected};
}

void OpenTickets::close(std::size_t seat, Instant issued)
{
    const auto isMeant = [&](const Ticket& ticket) { return ticket.seat == seat && ticket.issued == issued; };
    if (auto* ticket = std::ranges::find_if(m_tickets, isMeant); ticket != m_tickets.end())
        *ticket = {};
}

bool OpenTickets::hasAnyBefore(Instant time, Instant now) const
{
    return std::ranges::any_of(m_tickets, [&](const Ticket& ticket) {
        return ticket.issued < time && now < ticket.issued + 4 * ticket.expected + 1s;
    });
}

std::optional<Instant> OpenTickets::othersEnd(std::size_t seat, Instant now, Duration patience) const
{
    std::optional<Instant> end;
    for (const auto& ticket : m_tickets) {
        if (const auto due = ticket.issued + ticket.expected; ticket.seat != seat && now < due + patience)
            end = std::max(end.value_or(due), due);
    }
    return end;
}

} // namespace leash
