#include "core/cap/ledger/Ledger.h"

#include <utility>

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

/// While it yields, a job may use this many slices' worth of what it saved by standing aside.
constexpr int slicesInBurst = 4;

} // namespace

void Ledger::setCap(Instant now, Cap cap)
{
    m_cap = cap;
    m_debt.backdate(now, sharedCap());
    advance(now);
}

void Ledger::setLimits(Instant now, const CapLimits& limits)
{
    m_limits = limits;
    setCeiling(now, m_ceiling);
}

void Ledger::setCeiling(Instant now, CapInForce ceiling)
{
    const auto& limit = ceiling.reason == CapReason::Power ? m_limits.powerW : m_limits.temperatureC;
    m_ceiling = limit ? CapInForce{std::max(ceiling.cap, m_limits.floor), ceiling.reason} : CapInForce{};
    advance(now);
}

void Ledger::advance(Instant now)
{
    m_debt.advance(now, sharedCap());
    m_autoDebt.advance(now, m_governor.cap(now, m_limits.floor));
}

CapInForce Ledger::capInForce(Instant now, bool isAuto) const
{
    CapInForce inForce{Cap::nearest(m_cap.percent()), m_cap.isAuto() ? CapReason::Alone : CapReason::Setting};
    if (m_ceiling.cap < inForce.cap)
        inForce = m_ceiling;
    const auto yielded = m_governor.cap(now, m_limits.floor);
    if ((isAuto || m_cap.isAuto()) && m_governor.isYielding(now) && yielded <= inForce.cap)
        inForce = {yielded, CapReason::Others};
    return inForce;
}

Ledger::Pace Ledger::paceFor(Instant now, const Request& request) const
{
    if (!obeysGovernor(request))
        return {request.slice};
    if (m_governor.isYielding(now) && !m_governor.isStarved())
        return {briefSliceOf(request.slice) / (m_governor.isReturning() ? 4 : 1), true, true};
    return {request.slice, m_governor.isWatchful(now)};
}

Ledger::Answer Ledger::reserve(Instant now, const Request& request)
{
    advance(now);
    if (!isEnforced(now, request.seat))
        m_debt.forgive();
    // What was saved before a job began would put its own share over the cap.
    if (request.isFirst && !isShared(now, request.seat))
        m_debt.dropSavings();
    auto& account = m_accounts.at(request.seat);
    account.use = std::clamp(account.use, m_useOfLastTurn - mostBehind, m_useOfLastTurn + mostAhead);
    if (const auto aside = timeAside(now, request); aside > 0ns) {
        withdraw(request.seat);
        return {.askAgain = now + aside};
    }
    if (const auto wait = timeInLine(now, request); wait > 0ns) {
        account.waitsUntil = now + wait + grace;
        account.wasRefused = true;
        return {.askAgain = now + wait};
    }

    m_useOfLastTurn = std::max(m_useOfLastTurn, account.use);
    // It keeps its place while the dispatch runs, since it may not be able to ask again until then.
    account = {.use = account.use + request.expected,
               .waitsUntil = now + request.expected + 1ms,
               .lastTurn = now,
               .isAuto = obeysGovernor(request)};
    if (account.isAuto)
        m_lastAutoTurn = m_autoDebt.reserve(0ns);
    m_tickets.open(request.seat, now, request.expected);
    return {.reservation = m_debt.reserve(request.expected)};
}

Duration Ledger::timeAside(Instant now, const Request& request) const
{
    if (!obeysGovernor(request) || !m_governor.isYielding(now))
        return 0ns;
    return std::max(m_governor.asideUntil() - now, m_autoDebt.timeUntil(slicesInBurst * request.slice));
}

Duration Ledger::timeInLine(Instant now, const Request& request) const
{
    // Granting while a slice is still owed keeps the debt off zero, where the time that a job takes to wake up would
    // be lost, and lets it keep a second dispatch in flight.
    if (const auto wait = m_debt.timeUntil(request.slice); wait > 0ns)
        return wait;
    const auto pace = paceFor(now, request);
    if (const auto end = pace.isOneAtATime ? m_tickets.othersEnd(request.seat, now, request.slice) : std::nullopt)
        return std::max(*end - now, briefSliceOf(request.slice) / 8);
    // Changing jobs after every brief dispatch would waste a third of the device.
    const auto leadOfLast = pace.isOneAtATime ? 2 * request.slice : 0ns;
    // A job that wants less than its part is always first in line, and what it leaves must not go to waste.
    const auto untilWaste = m_debt.timeUntil(-request.slice);
    if (isFirstInLine(now, request.seat, leadOfLast, untilWaste == 0ns))
        return 0ns;
    return untilWaste > 0ns ? std::min(pace.slice / 2, untilWaste) : pace.slice / 2;
}

Duration Ledger::settle(Instant now, const Request& request, const Debt::Reservation& reservation, Instant sent,
                        Usage usage)
{
    advance(now);
    if (std::exchange(m_lastSettled, request.seat).value_or(request.seat) != request.seat) {
        const auto changeOver = std::clamp(usage.window.start - sent, 0ns, longestChangeOver);
        usage.window.start -= changeOver;
        usage.busy += changeOver;
    }
    usage.busy = m_busy.add(usage);
    m_debt.settle(reservation, usage);
    auto& account = m_accounts.at(request.seat);
    account.use += usage.busy - reservation.amount;
    m_tickets.close(request.seat, sent);

    if (account.isAuto) {
        m_governor.noteDispatch(sent, usage, briefSliceOf(request.slice), m_limits.floor);
        if (m_governor.isYielding(now))
            m_autoDebt.settle(m_lastAutoTurn, usage);
    }
    judgeWaits(now);
    return usage.busy;
}

void Ledger::noteDelay(Instant now, const Request& request, const Delay& delay)
{
    if (!obeysGovernor(request))
        return;
    const auto brief = briefSliceOf(request.slice);
    if (delay.mayBeOurs && !m_governor.isYielding(now))
        return;
    if (delay.overrun > 0ns) {
        const bool ranAlone = !isShared(now, request.seat) || m_governor.isYielding(now);
        if (delay.isBounded && ranAlone)
            m_governor.noteLoss(now, delay.overrun, brief, m_limits.floor);
        m_governor.noteSuspicion(now, delay.overrun, brief);
    }
    if (delay.wait.length() > brief / 2) {
        m_waits.front() = {delay.wait, brief};
        std::ranges::sort(m_waits, {}, [](const Wait& wait) { return wait.span.end; });
    }
    judgeWaits(now);
}

void Ledger::judgeWaits(Instant now)
{
    for (auto& wait : m_waits) {
        // The dispatch that was in the way may be one of ours that has not been settled yet.
        if (wait.brief == 0ns || m_tickets.hasAnyBefore(wait.span.end, now))
            continue;
        // Several jobs can have waited for the same work.
        wait.span.start = std::max(wait.span.start, m_judgedUntil);
        m_judgedUntil = std::max(m_judgedUntil, wait.span.end);
        m_governor.noteLoss(now, m_busy.uncovered(wait.span), wait.brief, m_limits.floor);
        wait = {};
    }
}

bool Ledger::isShared(Instant now, std::size_t seat) const
{
    return std::ranges::any_of(m_accounts, [&](const Account& other) {
        return &other != &m_accounts.at(seat) && (other.waitsUntil > now || other.lastTurn + recently > now);
    });
}

bool Ledger::isFirstInLine(Instant now, std::size_t seat, Duration leadOfLast, bool ofRefusedOnly) const
{
    const auto* last = m_lastSettled ? &m_accounts.at(*m_lastSettled) : nullptr;
    const auto rankOf = [&](const Account& account) { return account.use - (&account == last ? leadOfLast : 0ns); };
    const auto own = rankOf(m_accounts.at(seat));
    return std::ranges::none_of(m_accounts, [&](const Account& other) {
        return other.waitsUntil > now && (other.wasRefused || !ofRefusedOnly) && rankOf(other) < own;
    });
}

} // namespace leash
