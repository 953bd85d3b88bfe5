#include "core/cap/pacer/Batch.h"

namespace leash {
namespace {

/// A command that started later than this found its queue busy.
constexpr Duration startJitter = 20us;

/// A wait that is no longer than this may have been the device waking, or changing over from another process.
constexpr Duration longestWakeUp = 200us;

} // namespace

Batch::Account Batch::account(Instant now, DispatchTimer& timer, Throttle& throttle) const
{
    const auto from = std::max(released() + timer.quickestStart(), timer.lastEnd());
    Account account{{.piece = piece}, false, untimed.priced > 0ns};
    const bool isStamped = end && end->state() != Stamp::State::Void;
    if (!isStamped && !account.hasUntimed) {
        account.bill.usage = Usage::throughout({from, from});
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
    const auto due = std::max({untimed.due, from + untimed.priced, last.isLaunch ? closed : from});
    const auto placed =
        isStamped ? timer.place(sighting, end->profile()) : timer.presumeEnd(std::max(due, untimed.busyUntil));
    auto timed = throttle.lessTimeStopped(placed, timer.usesHostClock());
    const auto wait = timer.lastWait();
    Duration overrun{};
    if (last.isLaunch && isStamped) {
        end->learn(timed.length());
        const auto cost = wait < startJitter ? std::clamp(timed.length() - briefestLaunch, 0ns, last.timingCost) : 0ns;
        const bool beliesPrice = last.price ? last.price->add(last.worstCase, timed.length() - cost)
                                            : last.wasSteady && !LaunchPrice::agrees(timed.length(), last.expected);
        const bool hardlyMatters = last.isTimedSparingly && last.price->quote(last.worstCase).isSlight;
        account.isSurprise = beliesPrice && account.hasUntimed && !hardlyMatters;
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

    const auto busyUntil = std::min(wait > longestWakeUp ? placed.start : untimed.busyUntil, placed.start);
    const bool isLate = busyUntil - due > lateEnoughToTell + scaled(untimed.priced, priceScatter - 1);
    const Span window{std::min(from, timed.start),
                      last.isLaunch ? timed.start : std::min(timed.start, std::max(due, busyUntil))};
    const auto priced = std::min(untimed.priced, window.length());
    // A queue that is still busy shows by how much its prices fall short.
    auto busy = std::min(priced + (wait > longestWakeUp ? std::max(busyUntil - due, 0ns) : 0ns), window.length());
    if (isLate) {
        // Nothing says when the queue fell behind, so it is taken to have been busy since it was last seen empty.
        const auto behind = throttle.lessTimeStopped({std::max(from, untimed.emptied), busyUntil}, false);
        busy = std::min(std::max(untimed.pricedWhenEmptied + behind.length(), busy), window.length());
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
