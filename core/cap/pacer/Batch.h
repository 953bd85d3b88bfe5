#pragma once

#include "core/cap/board/Throttle.h"
#include "core/cap/pacer/LaunchPrice.h"
#include "core/cap/pacer/Stamp.h"

#include <map>

namespace leash {

/// What an API says of a launch that goes to the device as it is.
struct UncutLaunch {
    /// The worst case of one that nothing is known to bound.
    static constexpr Duration unbounded = 1h;

    const std::shared_ptr<LaunchPrice>& price; // of its kernel; null if there is an estimate
    Duration worstCase = unbounded;
    Duration timingCost{};       // how much longer it is when timed on an idle device than when not timed
    bool waitsForEvents = false; // and not only for the commands before it on its queue
    std::string_view kernel;
    std::uint64_t groups = 0; // zero if it is not known

    /// For an API that cannot see into its kernels. The worst case then only tells sizes apart, and the price is
    /// trusted.
    bool isWorstCaseGuessed = false;

    /// From an API that prices launches itself. One that is not steady is timed.
    std::optional<LaunchPrice::Quote> estimate;

    LaunchPrice::Quote quote() const { return estimate ? *estimate : price->quote(worstCase); }

    /// A neural network launches hundreds of kernels, some with several costs, as fast as the host can go. Timing is
    /// then dear, and tells little: while the queue is busy the end of a batch gives its whole time, and while it is
    /// not, the kernels are brief. So such launches are timed less often, and slight ones need no steady price.
    bool isTimedSparingly() const { return isWorstCaseGuessed && price; }

    /// The most that it is taken to be able to last.
    Duration exposure(const LaunchPrice::Quote& known) const
    {
        // This keeps the number in flight to a few hundred, in case they should all turn costly.
        constexpr Duration leastGuess = 100us;
        return !isWorstCaseGuessed ? worstCase : known.isKnown ? std::max(2 * known.expected, leastGuess) : unbounded;
    }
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
        bool isLaunch = false; // and not a mark
        std::shared_ptr<LaunchPrice> price;
        Duration worstCase{};
        Duration timingCost{};
        Duration expected{};
        bool wasSteady = false;
        bool isTimedSparingly = false;
    };

    /// Untimed launches that have one price.
    struct Kind {
        Duration worstCase{};
        Duration priced{};
        unsigned launches = 0;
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
    bool mayAwaitHost = false;              // it may be unable to start until the program has gone on
    Duration longestOpen{};
    LaunchPiece piece{.launches = 0};
    Instant opened;
    Untimed untimed;
    std::map<std::pair<std::shared_ptr<LaunchPrice>, std::size_t>, Kind> kinds; // only for a BatchTimer

    Last last;
    Instant closed;
    std::unique_ptr<Stamp> end; // null if the driver refused it, or the queue could not be marked

    /// What else of the program's own it may have had to wait for: events, or a transfer. Null stands for one that is
    /// not timed, and then nobody can say whose doing a wait was.
    std::vector<std::shared_ptr<Stamp>> prerequisites;

    Duration expected() const { return untimed.priced + last.expected; }

    /// For a batch with a ticket.
    Instant released() const { return std::max(opened, ticket.value().issued); }

    /// Once `end` is no longer pending. `timer` is its queue's.
    Account account(Instant now, DispatchTimer& timer, Throttle& throttle) const;
};

/// Launches that have the device to themselves last no more than this many times their price.
constexpr double priceScatter = 1.25;

/// However little a launch does, a GPU is busy with it for this long.
constexpr Duration briefestLaunch = 2us;

/// By an NVIDIA card's own load figure, a small transfer keeps it busy for this long, or twice that if it is timed.
constexpr Duration smallTransferTime = 1300ns;

/// A queue that is this much later than its prices say has not merely met with the host's or the driver's jitter.
constexpr Duration lateEnoughToTell = 100us;

} // namespace leash
