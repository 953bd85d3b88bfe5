#pragma once

#include "core/throttle/BusyTime.h"
#include "core/throttle/Debt.h"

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
    };

    struct Answer {
        std::optional<Debt::Reservation> reservation;
        Instant askAgain; // if there is no reservation
    };

    Cap cap() const { return m_cap; }
    void setCap(Instant now, Cap cap);

    Answer reserve(Instant now, const Request& request);

    /// Returns what was charged: the part of `span` that no other dispatch had been charged for, and what the device
    /// spent on changing over from another job since the dispatch was `sent`.
    Duration settle(Instant now, std::size_t seat, const Debt::Reservation& reservation, Instant sent, Span span);

    /// The job no longer waits for a turn.
    void withdraw(std::size_t seat) { m_accounts.at(seat).waitsUntil = {}; }

private:
    struct Account {
        Duration use{};     // comparable with m_useOfLastTurn
        Instant waitsUntil; // a claim that lapses, in case the job is stopped or killed
        Instant lastTurn;
    };

    bool isShared(Instant now, std::size_t seat) const;
    bool isFirstInLine(Instant now, std::size_t seat) const;

    Cap m_cap = Cap::initial();
    Debt m_debt;
    BusyTime m_busy;
    Duration m_useOfLastTurn{};
    std::optional<std::size_t> m_lastSettled;
    std::array<Account, seatCount> m_accounts{};
};

} // namespace leash
