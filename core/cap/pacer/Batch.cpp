#include "core/cap/pacer/Batch.h"

namespace leash {
namespace {

/// A command that started later than this found its queue busy.
constexpr Duration startJitter = 20us;

/// A wait that is no longer than this may have been the device waking, or changing over from another process.
constexpr Duration longestWakeUp = 200us;

/// Launches that have the device to themselves last no more than this many times their price.
constexpr double priceScatter = 1.25;

} // namespace

Batch::Account Batch::account(Instant now, DispatchTimer& timer, Throttle& throttle) const
{
    const auto from = std::max(released() + timer.quickestStart(), timer.lastEnd());
    Account account{{.piece = piece}, false, untimed.priced > 0ns};
    if (!end || end->state() == Stamp::State::Void) {
        account.bill.usage = Usage::throughout({from, from + untimed.priced});
        return account;
    }

    bool mayBeOwnWait = false;
    for (const auto& stamp : prerequisites) {
        if (const auto ended = stamp && stamp->state() == Stamp::State::Ended ? stamp->profile() : std::nullopt)
            timer.follow(*ended);
        else
            mayBeOwnWait = true;
    }
    const bool wasHeld = ticket->issued > opened;
    const DispatchTimer::Sighting sighting{.sent = closed,
                                           .stillRunning = closed,
                                           .finished = now,
                                           .flushed = released(),
                                           .notBefore = released() + (wasHeld ? untimed.priced : 0ns)};
    const auto placed = timer.place(sighting, end->profile());
    auto timed = throttle.lessTimeStopped(placed, timer.usesHostClock());
    const auto wait = timer.lastWait();
    Duration overrun{};
    if (last.price) {
        end->learn(timed.length());
        const auto cost = wait < startJitter ? std::min(last.timingCost, 2 * timed.length() / 3) : 0ns;
        account.isSurprise = !last.price->add(last.worstCase, timed.length() - cost) && account.hasUntimed;
        overrun = timed.length() - scaled(last.expected, priceScatter);
    } else {
        timed.end = timed.start;
    }

    if (!account.hasUntimed) {
        account.bill.usage = Usage::throughout(timed);
        account.bill.heldUp = mayBeOwnWait ? 0ns : wait;
        account.bill.delay = {.wait = {timed.start - account.bill.heldUp, timed.start},
                              .overrun = std::max(overrun, mayBeOwnWait ? wait : 0ns)};
        return account;
    }

    const auto due = std::max({untimed.due, from + untimed.priced, last.price ? closed : from});
    const auto busyUntil = std::min(wait > longestWakeUp ? placed.start : untimed.busyUntil, placed.start);
    const bool isLate = busyUntil - due > lateEnoughToTell + scaled(untimed.priced, priceScatter - 1);
    const Span window{std::min(from, timed.start),
                      last.price ? timed.start : std::min(timed.start, std::max(due, busyUntil))};
    const auto priced = std::min(untimed.priced, window.length());
    auto busy = priced;
    if (isLate) {
        // Nothing says when the queue fell behind, so it is taken to have been busy since it was last seen empty.
        const auto behind = throttle.lessTimeStopped({std::max(from, untimed.emptied), busyUntil}, false);
        busy = std::min(std::max(untimed.pricedWhenEmptied + behind.length(), priced), window.length());
    }
    // Once it is known that others want the device, they are the likelier cause.
    const bool isOthersDoing = isLate && pace.isYielding;
    account.isSurprise |= isLate && !isOthersDoing;
    account.bill.usage = {{window.start, window.end + timed.length()}, busy + timed.length()};
    account.bill.presumed = busy - priced;
    account.bill.delay = {.overrun = std::max(overrun, isLate ? busyUntil - due : 0ns), .isBounded = isOthersDoing};
    return account;
}

} // namespace leash
