#pragma once

#include "core/base/Time.h"
#include "core/throttle/Cap.h"

namespace leash {

/// Device time that has been used or reserved and not yet paid for. It drains at the cap in force, so a new cap
/// takes hold at once, and it never falls below zero, so idle time is not banked.
class Debt {
public:
    struct Reservation {
        Duration amount{};
        Duration unusedBefore{};
    };

    /// Drains at the old cap up to `now`, and at `cap` from then on.
    void advance(Instant now, Cap cap);

    /// As advance(), but as if `cap` had held since the last reservation, where that leaves more owed. What drained
    /// faster would otherwise bring the next dispatch sooner than the new cap allows.
    void backdate(Instant now, Cap cap);

    /// How long it takes to drain to `level`.
    Duration timeUntil(Duration level) const;

    Reservation reserve(Duration amount);
    void settle(const Reservation& reservation, Duration used);

private:
    Duration m_owed{};
    Duration m_unused{}; // all the draining that found nothing owed
    Instant m_updated;
    Instant m_reserved;
    Duration m_owedWhenReserved{};
    Cap m_cap;
};

} // namespace leash
