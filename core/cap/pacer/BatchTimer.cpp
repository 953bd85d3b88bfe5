#include "core/cap/pacer/BatchTimer.h"

namespace leash {
namespace {

/// What a batch takes is all overhead if its worst case is less than this.
constexpr Duration nextToNoWork = 5us;

/// More than this was a first launch, or a wait for another program.
constexpr Duration longestRoundTrip = 200us;

} // namespace

Batch::Account BatchTimer::account(const Batch& batch, Throttle& throttle)
{
    Batch::Account account{{.piece = batch.piece}, false, batch.untimed.priced > 0ns};
    const auto times = batch.end && batch.end->state() == Stamp::State::Ended ? batch.end->profile() : std::nullopt;
    if (!times) {
        const auto from = std::max(batch.released(), m_lastEnd);
        account.bill.usage = Usage::throughout({from, from + batch.untimed.priced});
        return account;
    }

    // A driver may take up a batch while the device is still at the one before, and then there is no round trip.
    const Instant start(times->start);
    const Instant end(times->end);
    const bool wasIdle = start >= m_lastEnd;
    auto span = throttle.lessTimeStopped({std::min(std::max(start, m_lastEnd), end), end}, true);
    m_lastEnd = std::max(m_lastEnd, end);
    if (wasIdle) {
        const auto spare = std::max(span.length() - batch.piece.launches * briefestLaunch, 0ns);
        if (batch.exposure < nextToNoWork && spare < m_roundTrip.value_or(longestRoundTrip))
            m_roundTrip = spare;
        span.start += std::min(m_roundTrip.value_or(0ns), spare);
    }

    const auto took = span.length();
    if (batch.last.isLaunch) {
        batch.end->learn(took);
        batch.last.price->add(batch.last.worstCase, took);
    }
    for (const auto& [key, kind] : batch.kinds)
        key.first->add(kind.worstCase,
                       scaled(took, toSeconds(kind.priced) / toSeconds(batch.untimed.priced) / kind.launches));

    // The host cannot tell waiting from running. Once it is known that others want the device, they are the likelier
    // cause.
    const auto overrun = batch.isUnknown ? 0ns : took - scaled(batch.expected(), priceScatter) - lateEnoughToTell;
    account.bill.usage = Usage::throughout(span);
    account.bill.delay = {.overrun = batch.pace.isYielding ? std::max(overrun, 0ns) : 0ns, .isBounded = true};
    return account;
}

} // namespace leash
