#include "core/board/Throttle.h"

namespace leash {

Throttle::Throttle(const Board& board, std::size_t seat, std::size_t writer, std::size_t device, Duration slice)
    : m_seat(board.seat(seat))
    , m_seatIndex(seat)
    , m_writer(writer)
    , m_device(device)
    , m_ledger(board.ledger(device))
    , m_dispatches(board.dispatches(writer))
    , m_slice(slice)
{
}

template <class Change>
void Throttle::changeOwnDebt(Instant now, Change change)
{
    m_seat.debts.update(m_writer, [&](Seat::Debts& debts) {
        debts.at(m_device).advance(now, m_seat.cap);
        change(debts.at(m_device));
    });
}

Throttle::Answer Throttle::request(Instant now, Duration expected)
{
    Duration wait{};
    Ledger::Answer answer;
    const std::scoped_lock lock(m_mutex);
    changeOwnDebt(now, [&](const Debt& debt) { wait = m_seat.cap.load().isOff() ? 0ns : debt.timeUntil(m_slice); });
    m_ledger.update(m_writer, [&](Ledger& ledger) {
        if (wait > 0ns)
            ledger.withdraw(m_seatIndex);
        else
            answer = ledger.reserve(now, {m_seatIndex, expected, m_slice});
    });
    if (!answer.reservation)
        return {.askAgain = wait > 0ns ? now + wait : answer.askAgain};

    Ticket ticket{.ofDevice = *answer.reservation, .issued = now};
    changeOwnDebt(now, [&](Debt& debt) { ticket.ofJob = debt.reserve(expected); });
    return {.ticket = ticket};
}

void Throttle::settle(Instant now, const Ticket& ticket, Span span)
{
    Duration charged{};
    const std::scoped_lock lock(m_mutex);
    m_ledger.update(m_writer, [&](Ledger& ledger) {
        charged = ledger.settle(now, m_seatIndex, ticket.ofDevice, ticket.issued, span);
    });
    changeOwnDebt(now, [&](Debt& debt) { debt.settle(ticket.ofJob, span.length()); });
    m_dispatches.push({m_seat.job, m_device, span, charged});
}

void Throttle::withdraw()
{
    const std::scoped_lock lock(m_mutex);
    m_ledger.update(m_writer, [&](Ledger& ledger) { ledger.withdraw(m_seatIndex); });
}

} // namespace leash
