#include "core/throttle/Ledger.h"

namespace leash {
namespace {

/// How late a job may come back for its turn before the others go ahead without it.
constexpr Duration grace = 20ms;

/// The most device time by which a job can be owed turns, or owe them. A job that was away gets no more than this to
/// catch up on, and one that sent a long dispatch is not starved for longer.
constexpr Duration mostBehind = 20ms;
constexpr Duration mostAhead = 10s;

/// A GPU is busy for about 0.1 ms while it changes from one process to another, which no profiling time includes.
/// A longer delay than this is somebody else's work, or a compile stall.
constexpr Duration longestChangeOver = 150us;

/// A job that had a turn this lately still counts as using the device.
constexpr Duration recently = 100ms;

} // namespace

void Ledger::setCap(Instant now, Cap cap)
{
    m_cap = cap;
    m_debt.advance(now, cap);
}

Ledger::Answer Ledger::reserve(Instant now, const Request& request)
{
    m_debt.advance(now, m_cap);
    auto& account = m_accounts.at(request.seat);
    account.use = std::clamp(account.use, m_useOfLastTurn - mostBehind, m_useOfLastTurn + mostAhead);

    // Granting while a slice is still owed keeps the debt off zero, where the time that a job takes to wake up would
    // be lost, and lets it keep a second dispatch in flight.
    auto wait = m_cap.isOff() && !isShared(now, request.seat) ? 0ns : m_debt.timeUntil(request.slice);
    if (wait == 0ns && !isFirstInLine(now, request.seat))
        wait = request.slice / 2;
    if (wait > 0ns) {
        account.waitsUntil = now + wait + grace;
        return {.askAgain = now + wait};
    }

    m_useOfLastTurn = std::max(m_useOfLastTurn, account.use);
    // It keeps its place while the dispatch runs, since it may not be able to ask again until then.
    account = {.use = account.use + request.expected, .waitsUntil = now + request.expected + 1ms, .lastTurn = now};
    return {.reservation = m_debt.reserve(request.expected)};
}

Duration Ledger::settle(Instant now, std::size_t seat, const Debt::Reservation& reservation, Instant sent, Span span)
{
    m_debt.advance(now, m_cap);
    if (m_lastSettled.value_or(seat) != seat)
        span.start = std::min(span.start, std::max(sent, span.start - longestChangeOver));
    m_lastSettled = seat;
    const auto charged = m_busy.add(span);
    m_debt.settle(reservation, charged);
    m_accounts.at(seat).use += charged - reservation.amount;
    return charged;
}

bool Ledger::isShared(Instant now, std::size_t seat) const
{
    return std::ranges::any_of(m_accounts, [&](const Account& other) {
        return &other != &m_accounts.at(seat) && (other.waitsUntil > now || other.lastTurn + recently > now);
    });
}

bool Ledger::isFirstInLine(Instant now, std::size_t seat) const
{
    return std::ranges::none_of(m_accounts, [&](const Account& other) {
        return other.waitsUntil > now && other.use < m_accounts.at(seat).use;
    });
}

} // namespace leash
