#pragma once

#include "core/cap/ledger/BusyTime.h"
#include "core/cap/ledger/CapLimits.h"
#include "core/cap/ledger/Debt.h"
#include "core/cap/ledger/Governor.h"
#include "core/cap/ledger/OpenTickets.h"

#include <optional>

namespace leash {

/// How many jobs can run at once.
constexpr std::size_t seatCount = 64;

/// Shares one device's cap between jobs. It is plain data and arithmetic on the instants that it is given.
class Ledger {
public:
    struct Request {
        std::size_t seat = 0;
        Duration expected{};
        Duration slice{};
        bool isAuto = false;  // by the job's own cap
        bool isFirst = false; // its sender has had no turn yet
    };

    /// How a job's dispatches should be sent.
    struct Pace {
        Duration slice{};
        bool isOneAtATime = false;
        bool isYielding = false;
    };

    /// What kept a dispatch from being done sooner.
    struct Delay {
        Span wait;              // it was ready and did not run
        Duration overrun{};     // any other time that it lost
        bool isBounded = false; // its own job cannot have made it overrun
        bool mayBeOurs = false; // if so, it can keep the jobs yielding but not make them begin
    };

    struct Answer {
        std::optional<Debt::Reservation> reservation;
        Instant askAgain; // if there is no reservation
    };

    /// As the user set them.
    Cap cap() const { return m_cap; }
    const CapLimits& limits() const { return m_limits; }
    void setCap(Instant now, Cap cap);
    void setLimits(Instant now, const CapLimits& limits);

    /// What the ceilings allow.
    CapInForce ceiling() const { return m_ceiling; }
    void setCeiling(Instant now, CapInForce ceiling);

    /// For the device, or for a job whose own cap is `auto`.
    CapInForce capInForce(Instant now, bool isAuto = false) const;
    Pace paceFor(Instant now, const Request& request) const;

    Answer reserve(Instant now, const Request& request);

    /// Returns what was charged: the part of `usage` that no other dispatch had been charged for, and what the device
    /// spent on changing over from another job since the dispatch was `sent`.
    Duration settle(Instant now, const Request& request, const Debt::Reservation& reservation, Instant sent,
                    Usage usage);

    /// After settling. What our own dispatches do not explain is put down to other programs.
    void noteDelay(Instant now, const Request& request, const Delay& delay);

    /// What the driver counts of other programs.
    void noteOthers(Instant now, double fraction) { m_governor.noteOthers(now, fraction); }

    /// Even if a lower cap than the governor's is in force.
    bool isYielding(Instant now) const { return m_governor.isYielding(now); }

    Instant lastTurnOf(std::size_t seat) const { return m_accounts.at(seat).lastTurn; }

    /// The job no longer waits for a turn.
    void withdraw(std::size_t seat) { m_accounts.at(seat).waitsUntil = {}; }

private:
    struct Account {
        Duration use{};     // comparable with m_useOfLastTurn
        Instant waitsUntil; // a claim that lapses, in case the job is stopped or killed
        Instant lastTurn;
        bool wasRefused = false; // else it only keeps its place while its dispatch runs
        bool isAuto = false;
    };

    struct Wait {
        Span span;
        Duration brief{};
    };

    bool obeysGovernor(const Request& request) const { return request.isAuto || m_cap.isAuto(); }
    Cap sharedCap() const { return std::min(Cap::nearest(m_cap.percent()), m_ceiling.cap); }
    void advance(Instant now);
    Duration timeAside(Instant now, const Request& request) const;
    Duration timeInLine(Instant now, const Request& request) const;
    void judgeWaits(Instant now);
    bool isEnforced(Instant now, std::size_t seat) const { return !sharedCap().isOff() || isShared(now, seat); }
    bool isShared(Instant now, std::size_t seat) const;
    bool isFirstInLine(Instant now, std::size_t seat, Duration leadOfLast, bool ofRefusedOnly) const;

    Cap m_cap = Cap::initial();
    CapLimits m_limits;
    CapInForce m_ceiling;
    Debt m_debt;
    Governor m_governor;
    Debt m_autoDebt;                  // against the governor's cap
    Debt::Reservation m_lastAutoTurn; // of nothing, since a dispatch is added to that debt once it has ended
    OpenTickets m_tickets;
    std::array<Wait, 8> m_waits{}; // not yet judged, in the order of their ends; the empty ones are unused
    Instant m_judgedUntil;
    BusyTime m_busy;
    Duration m_useOfLastTurn{};
    std::optional<std::size_t> m_lastSettled;
    std::array<Account, seatCount> m_accounts{};
};

} // namespace leash
