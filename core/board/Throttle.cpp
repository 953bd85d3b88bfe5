#include "core/board/Throttle.h"

#include <unistd.h>

#include <utility>

namespace leash {

Throttle::Throttle(const Board& board, std::size_t seat, std::size_t writer, std::size_t device, Duration slice)
    : m_seat(board.seat(seat))
    , m_seatIndex(seat)
    , m_writer(writer)
    , m_device(device)
    , m_ledger(board.ledger(device))
    , m_dispatches(board.dispatches(writer))
    , m_slice(slice)
    , m_lastArrival(board.lastArrival())
    , m_isCpuDevice(board.keyOf(device) == "cpu")
{
    board.owner(writer).pid = getpid();
    board.owner(writer).job = m_seat.job.load();
}

Ledger::Request Throttle::requestFor(Duration expected) const
{
    return {m_seatIndex, expected, m_slice, m_seat.cap.load().isAuto()};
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
    if (m_seat.cap.load().percent() < 100)
        changeOwnDebt(now, [&](const Debt& debt) { wait = debt.timeUntil(m_slice); });
    m_ledger.update(m_writer, [&](Ledger& ledger) {
        if (wait > 0ns)
            ledger.withdraw(m_seatIndex);
        else
            answer = ledger.reserve(now, requestFor(expected));
    });
    const auto asked = std::exchange(m_askingSince, std::nullopt).value_or(now);
    if (!answer.reservation) {
        m_askingSince = asked;
        return {.askAgain = wait > 0ns ? now + wait : answer.askAgain};
    }

    Ticket ticket{.ofDevice = *answer.reservation, .asked = asked, .issued = now};
    changeOwnDebt(now, [&](Debt& debt) { ticket.ofJob = debt.reserve(expected); });
    return {.ticket = ticket};
}

Span Throttle::lessTimeStopped(Span span, bool isTimedByHost)
{
    return m_isCpuDevice || isTimedByHost ? m_stopFilter.lessTimeStopped(span) : span;
}

void Throttle::settle(Instant now, const Ticket& ticket, Span span, const Piece& piece, Duration heldUp)
{
    Duration charged{};
    const std::scoped_lock lock(m_mutex);
    m_ledger.update(m_writer, [&](Ledger& ledger) {
        charged = ledger.settle(now, m_seatIndex, ticket.ofDevice, ticket.issued, span);
    });
    changeOwnDebt(now, [&](Debt& debt) { debt.settle(ticket.ofJob, span.length()); });

    // While the job's previous dispatch still ran, the job lost nothing by waiting.
    const auto idleSince = std::max(ticket.asked, m_lastEnd);
    const auto waited = std::min(std::max(ticket.issued - idleSince, 0ns) + heldUp, span.start - idleSince);
    m_lastEnd = std::max(m_lastEnd, span.end);
    m_dispatches.push({m_seat.job, m_device, span, charged, std::max(waited, 0ns), piece});
}

void Throttle::noteDelay(Instant now, Ledger::Delay delay)
{
    // Making a context and filling buffers hold the device up, and are in no ledger.
    constexpr Duration timeToSetUp = 1500ms;
    const Instant arrival = m_lastArrival;
    delay.mayBeOurs = arrival > m_arrived && now - arrival < timeToSetUp;

    const std::scoped_lock lock(m_mutex);
    m_ledger.update(m_writer, [&](Ledger& ledger) { ledger.noteDelay(now, requestFor(), delay); });
}

Ledger::Pace Throttle::pace() const
{
    return m_ledger.load().paceFor(Clock::now(), requestFor());
}

void Throttle::withdraw()
{
    const std::scoped_lock lock(m_mutex);
    m_askingSince.reset();
    m_ledger.update(m_writer, [&](Ledger& ledger) { ledger.withdraw(m_seatIndex); });
}

} // namespace leash
