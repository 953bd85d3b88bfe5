#pragma once

#include "core/cap/ledger/BusyTime.h"
#include "core/cap/ledger/Cap.h"

namespace leash {

/// Device time that has been used or reserved and not yet paid for. It drains at the cap in force, so a new cap takes
/// hold at once. Below zero it is savings, which are bounded: work that keeps to the cap over every tenth of a second
/// never has to wait, and a long pause buys no more than that.
class Debt {
public:
    struct Reservation {
        Duration amount{};
        Duration unusedBefore{};
        Cap cap;
    };

    /// Drains at the old cap up to `now`, and at `cap` from then on.
    void advance(Instant now, Cap cap);

    /// As advance(), but as if `cap` had held since the last reservation, if that was a moment ago and it leaves more
    /// owed. What drained faster would otherwise bring the next dispatch sooner than the new cap allows.
    void backdate(Instant now, Cap cap);

    /// How long it takes to drain to `level`, or to the most that can be saved.
    Duration timeUntil(Duration level) const;

    Reservation reserve(Duration amount);
    void settle(const Reservation& reservation, Usage usage);

    /// For when nobody is being held to it.
    void forgive() { m_owed = std::min(m_owed, 0ns); }
    void dropSavings() { m_owed = std::max(m_owed, 0ns); }

    /// Work at exactly the cap that comes in one burst in each tenth of a second runs ahead by this much.
    static Duration mostSaved(Cap cap);

private:
    Duration m_owed{};
    Duration m_unused{}; // all the draining that could not be saved
    Instant m_updated;
    Instant m_reserved;
    Cap m_cap;
};

} // namespace leash
