#pragma once

#include "core/cap/board/Throttle.h"
#include "core/cap/pacer/LaunchPrice.h"
#include "core/cap/pacer/Stamp.h"

namespace leash {

/// What an API says of a launch that goes to the device as it is.
struct UncutLaunch {
    /// The worst case of one that nothing is known to bound.
    static constexpr Duration unbounded = 1h;

    const std::shared_ptr<LaunchPrice>& price; // of its kernel
    Duration worstCase = unbounded;
    Duration timingCost{};       // how much longer it is when timed on an idle device than when not timed
    bool waitsForEvents = false; // and not only for the commands before it on its queue
    std::string_view kernel;
    std::uint64_t groups = 0; // zero if it is not known
};

/// Launches that follow each other on one queue under one ticket. Only its end is timed, by its last launch or by a
/// mark. The others are charged at their prices, unless the queue was found busy when they should have been over.
struct Batch {
    struct Untimed {
        Duration priced{};
        Instant due; // when they should have ended

        /// The last time that the program waited for the queue to empty, and it did so in time.
        Instant emptied;
        Duration pricedWhenEmptied{};

        Instant busyUntil; // at least, by a wait that was not over in time
    };

    struct Last {
        std::shared_ptr<LaunchPrice> price; // null for a mark
        Duration worstCase{};
        Duration timingCost{};
        Duration expected{};
    };

    struct Account {
        Throttle::Bill bill;
        bool isSurprise = false;
        bool hasUntimed = false;
    };

    std::optional<Throttle::Ticket> ticket; // absent while the API holds it back on its queue
    Ledger::Pace pace;                      // that was in force when it began
    Duration soonest{};                     // that it can be expected to take
    Duration exposure{};                    // the sum of the worst cases of its launches that may not have ended
    bool isUnknown = false;                 // it has a launch unlike any that was measured
    LaunchPiece piece{.launches = 0};
    Instant opened;
    Untimed untimed;

    Last last;
    Instant closed;
    std::unique_ptr<Stamp> end; // null if the driver refused it

    /// What else of the program's own it may have had to wait for: events, or a transfer. Null stands for one that is
    /// not timed, and then nobody can say whose doing a wait was.
    std::vector<std::shared_ptr<Stamp>> prerequisites;

    Duration expected() const { return untimed.priced + last.expected; }

    /// For a batch with a ticket.
    Instant released() const { return std::max(opened, ticket.value().issued); }

    /// Once `end` is no longer pending. `timer` is its queue's.
    Account account(Instant now, DispatchTimer& timer, Throttle& throttle) const;
};

/// A queue that is this much later than its prices say has not merely met with the host's or the driver's jitter.
constexpr Duration lateEnoughToTell = 100us;

} // namespace leash
