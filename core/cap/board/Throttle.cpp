#include "core/cap/board/Throttle.h"

#include <unistd.h>

#include <utility>

namespace leash {
namespace {

/// Making a context and filling buffers hold the device up, and are in no ledger.
constexpr Duration timeToSetUp = 1500ms;

constexpr Duration shortestStall = 1s;

} // namespace

Throttle::Throttle(Board& board, std::size_t seat, std::size_t writer, std::size_t device, Duration slice,
                   const std::vector<OuterJob>& outerJobs)
    : m_board(board)
    , m_seatIndex(seat)
    , m_writer(writer)
    , m_device(device)
    , m_ledger(board.ledger(device))
    , m_slice(slice)
    , m_isCpuDevice(board.keyOf(device) == "cpu")
    , m_nextNewsDue(m_arrived)
{
    const auto addPayer = [&](std::size_t index) {
        if (std::ranges::count(m_payers, index, &Payer::index) == 0)
            m_payers.push_back({index, board.seat(index), board.account(index, device)});
    };
    addPayer(seat);
    for (const auto& [id, cap] : outerJobs)
        addPayer(m_outerSeats.emplace_back(board.shareSeat(id, cap)).seat);
    board.owner(writer).pid = getpid();
    board.owner(writer).job = board.seat(seat).job.load();
}

Ledger::Request Throttle::requestFor(Duration expected) const
{
    const auto isAuto = [](const Payer& payer) { return payer.seat.cap.load().isAuto(); };
    return {m_seatIndex, expected, m_slice, std::ranges::any_of(m_payers, isAuto), !m_hasHadTurn};
}

template <class Change>
void Throttle::changeAccount(const Payer& payer, Instant now, Change change)
{
    payer.account.update(m_writer, [&](JobAccount& account) {
        const JobId job = payer.seat.job;
        const auto cap = Cap::nearest(payer.seat.cap.load().percent());
        const bool isNew = account.job != job;
        if (isNew)
            account = {job};
        account.debt.advance(now, cap);
        if (isNew)
            account.debt.dropSavings();
        if (cap.isOff())
            account.debt.forgive();
        change(account);
    });
}

Throttle::Answer Throttle::request(Instant now, Duration expected)
{
    const std::scoped_lock lock(m_mutex);
    Duration wait{};
    for (const auto& payer : m_payers) {
        if (payer.seat.cap.load().percent() < 100)
            changeAccount(payer, now, [&](JobAccount& own) { wait = std::max(wait, own.debt.timeUntil(m_slice)); });
    }
    Ledger::Answer answer{.askAgain = now + wait};
    m_ledger.update(m_writer, [&](Ledger& ledger) {
        if (wait > 0ns)
            ledger.withdraw(m_seatIndex);
        else
            answer = ledger.reserve(now, requestFor(expected));
    });
    const auto asked = std::exchange(m_askingSince, std::nullopt).value_or(now);
    m_nextNewsDue = answer.reservation ? now + 4 * expected : answer.askAgain;
    if (!answer.reservation) {
        m_askingSince = asked;
        return {.askAgain = answer.askAgain};
    }

    m_hasHadTurn = true;
    Ticket ticket{.ofDevice = *answer.reservation, .asked = asked, .issued = now};
    for (const auto& payer : m_payers) {
        auto& reservation = ticket.ofJobs.emplace_back();
        changeAccount(payer, now, [&](JobAccount& own) { reservation = own.debt.reserve(expected); });
    }
    return {.ticket = std::move(ticket)};
}

Span Throttle::lessTimeStopped(Span span, bool isTimedByHost)
{
    return m_isCpuDevice || isTimedByHost ? m_stopFilter.lessTimeStopped(span) : span;
}

DispatchRecord Throttle::settle(Instant now, const Ticket& ticket, const Bill& bill)
{
    auto delay = bill.delay;
    if (const Instant arrival = m_board.lastArrival(); delay)
        delay->mayBeOurs = arrival > m_arrived && now - arrival < timeToSetUp;

    const std::scoped_lock lock(m_mutex);
    const auto request = requestFor();
    Duration charged{};
    m_ledger.update(m_writer, [&](Ledger& ledger) {
        charged = ledger.settle(now, request, ticket.ofDevice, ticket.issued, bill.usage);
        if (delay)
            ledger.noteDelay(now, request, *delay);
    });

    // A job pays for what it was measured to use even if another job was on the device too.
    const Usage usage{bill.usage.window, std::clamp(charged, bill.usage.busy - bill.presumed, bill.usage.busy)};
    // While the job's previous dispatch still ran, the job lost nothing by waiting.
    const auto idleSince = std::max(ticket.asked, m_lastEnd);
    const auto waited =
        std::min(std::max(ticket.issued - idleSince, 0ns) + bill.heldUp, usage.window.start - idleSince);
    m_lastEnd = std::max(m_lastEnd, usage.window.end);
    m_nextNewsDue = std::max(m_nextNewsDue.load(), now);

    DispatchRecord record{seat().job, m_device, usage.packed(), charged, std::max(waited, 0ns), bill.piece};
    record.gaps = usage.window.length() - usage.busy;
    const auto paid = record.paid();
    for (std::size_t payer = 0; payer < m_payers.size(); ++payer) {
        changeAccount(m_payers[payer], now, [&](JobAccount& own) {
            own.debt.settle(ticket.ofJobs.at(payer), {paid.window, own.busy.add(paid)});
        });
        record.payers |= std::uint64_t{1} << m_payers[payer].index;
    }
    m_board.dispatches(m_writer).push(record);
    return record;
}

void Throttle::withdraw()
{
    const std::scoped_lock lock(m_mutex);
    m_askingSince.reset();
    m_ledger.update(m_writer, [&](Ledger& ledger) { ledger.withdraw(m_seatIndex); });
}

[[gnu::hot]] bool Throttle::isPaused() const
{
    return std::ranges::any_of(
        m_payers, [&](const Payer& payer) { return payer.seat.paused && m_board.isSupervised(payer.index); });
}

[[gnu::hot]] bool Throttle::isCancelled() const
{
    return std::ranges::any_of(m_payers, [](const Payer& payer) { return payer.seat.cancelled.load(); });
}

bool Throttle::isStalled(Instant now) const
{
    return now > m_nextNewsDue.load() + shortestStall && !isPaused() && !isCancelled();
}

} // namespace leash
