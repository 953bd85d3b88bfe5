#include "core/board/Throttle.h"

namespace leash {

Throttle::Throttle(const Board& board, std::size_t seat, std::size_t device, Duration slice)
    : m_seat(board.seat(seat))
    , m_seatIndex(seat)
    , m_device(device)
    , m_ledger(board.ledger(device))
    , m_slice(slice)
{
}

Throttle::Answer Throttle::request(Instant now, Duration expected)
{
    const Cap ownCap = m_seat.cap;
    m_ownDebt.advance(now, ownCap);
    if (const auto wait = m_ownDebt.timeUntil(m_slice); wait > 0ns && !ownCap.isOff()) {
        withdraw();
        return {.askAgain = now + wait};
    }

    Ledger::Answer answer;
    m_ledger.update(m_seatIndex,
                    [&](Ledger& ledger) { answer = ledger.reserve(now, {m_seatIndex, expected, m_slice}); });
    if (!answer.reservation)
        return {.askAgain = answer.askAgain};
    return {.ticket = Ticket{*answer.reservation, m_ownDebt.reserve(expected), now}};
}

void Throttle::settle(Instant now, const Ticket& ticket, Span span)
{
    Duration charged{};
    m_ledger.update(m_seatIndex, [&](Ledger& ledger) {
        charged = ledger.settle(now, m_seatIndex, ticket.ofDevice, ticket.issued, span);
    });
    m_ownDebt.advance(now, m_seat.cap);
    m_ownDebt.settle(ticket.ofJob, span.length());
    m_seat.dispatches.push({m_seat.job, m_device, span, charged});
}

void Throttle::withdraw()
{
    m_ledger.update(m_seatIndex, [&](Ledger& ledger) { ledger.withdraw(m_seatIndex); });
}

} // namespace leash
