#include "core/cap/pacer/PacedQueue.h"

#include <utility>

namespace leash {
namespace {

/// With the gaps between its launches, a batch may stay open for this many slices.
constexpr int slicesInBatch = 2;

/// What is in a driver's queue is beyond the reach of a cap or a pause. If every launch there ran to its worst case,
/// a batch would take no more than this many slices, and the whole queue twice as many.
constexpr int mostExposedSlices = 8;
constexpr std::size_t mostBatchesInFlight = 256;

/// If their price has gone stale, all of these are in doubt before that is noticed.
constexpr std::size_t mostUntimedBatchesInFlight = 8;

/// Launches like this do not pile up, so when each was sent is not worth a look at the clock.
constexpr Duration quickerThanSending = 4us;

/// No launch is taken to be briefer than this until a batch with its like has been timed.
constexpr Duration firstGuess = 5us;

/// Sleeping takes up to this long to wake from.
constexpr Duration wakingTime = 100us;

int rarityOf(const UncutLaunch& launch)
{
    return launch.isTimedSparingly() ? 3 : 1;
}

/// What a batch's launches may be priced at together.
Duration roomInBatch(const UncutLaunch& launch, Ledger::Pace pace)
{
    return launch.isTimedSparingly() && !pace.isOneAtATime ? 2 * pace.slice : pace.slice;
}

double ratioOf(Duration part, Duration whole)
{
    return static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

Duration expectedOfLaunch(const UncutLaunch& launch, const LaunchPrice::Quote& quote, Ledger::Pace pace)
{
    return quote.isKnown ? quote.expected : std::min(launch.exposure(quote), pace.slice);
}

} // namespace

PacedQueue::PacedQueue(bool isInOrder, Timing timing)
    : m_isInOrder(isInOrder)
    , m_timing(timing)
    , m_timer(isInOrder)
{
}

[[gnu::hot]] std::optional<PacedQueue::Place> PacedQueue::join(const UncutLaunch& launch, const Now& now, bool isHeld)
{
    const auto quote = launch.quote();
    std::unique_lock lock(m_mutex);
    if (m_open && !(isHeld && m_open->ticket) && mayJoin(launch, quote))
        return add(launch, quote, now);

    if (const auto last = std::exchange(m_lastBatch, std::nullopt))
        m_sampler.noteBatch(last->launches, ratioOf(now() - last->opened, last->pace.slice));
    lock.unlock();
    closeOpenBatch(now());
    return std::nullopt;
}

[[gnu::hot]] bool PacedQueue::mayJoin(const UncutLaunch& launch, const LaunchPrice::Quote& quote) const
{
    const auto pace = m_open->pace;
    const auto expected = expectedOfLaunch(launch, quote, pace);
    if (launch.waitsForEvents)
        return false;
    if (!timesBatches())
        return expected <= pace.slice / 2 && launch.exposure(quote) <= mostExposedSlices * pace.slice;
    return mayGoUntimed(launch, quote, pace) && m_open->untimed.priced + expected <= pace.slice
        && m_open->exposure + launch.exposure(quote) <= mostExposedSlices * pace.slice;
}

Duration PacedQueue::expectedOfBatch(const UncutLaunch& launch, Ledger::Pace pace) const
{
    const auto quote = launch.quote();
    const std::scoped_lock lock(m_mutex);
    const bool mayGrow = mayGoUntimed(launch, quote, pace) && (timesBatches() || m_sampler.isSampling());
    return std::max(expectedOfLaunch(launch, quote, pace),
                    mayGrow ? std::min(m_usualCharge, roomInBatch(launch, pace)) : 0ns);
}

PacedQueue::Place PacedQueue::begin(const UncutLaunch& launch, std::optional<Throttle::Ticket> ticket,
                                    Ledger::Pace pace, Instant now)
{
    // Another thread may have begun one while this one waited for its turn.
    closeOpenBatch(now);
    const auto quote = launch.quote();

    const std::scoped_lock lock(m_mutex);
    m_open = std::make_shared<Batch>(Batch{std::move(ticket), pace});
    m_open->opened = now;
    m_open->longestOpen = slicesInBatch * rarityOf(launch) * pace.slice;
    m_open->mayAwaitHost = std::exchange(m_mayAwaitHost, false);
    m_open->piece.kernel = launch.kernel;
    m_open->piece.groups = m_open->piece.launchGroups = launch.groups;
    m_isWatched = pace.isOneAtATime;
    // Behind a gate, a batch gets its ticket only once it could start.
    if (m_otherWork && m_open->ticket)
        m_open->prerequisites.push_back(m_isInOrder ? std::move(m_otherWorkEnd) : nullptr);
    auto batch = m_open;
    auto place = add(launch, quote, [now] { return now; });
    place.batch = std::move(batch);
    if (m_isInOrder)
        m_otherWork.reset();
    return place;
}

[[gnu::hot]] bool PacedQueue::mayGoUntimed(const UncutLaunch& launch, const LaunchPrice::Quote& quote,
                                           Ledger::Pace pace) const
{
    if (timesBatches()) {
        // What one launch took matters only if it could outlast a slice.
        return m_isInOrder && expectedOfLaunch(launch, quote, pace) <= pace.slice / 4
            && launch.exposure(quote) <= (quote.isSteady || quote.isSlight ? mostExposedSlices / 2 : 1) * pace.slice;
    }
    // Only a launch that is timed can tell `auto` whose delay it has suspected.
    const bool isSuspected = pace.isOneAtATime && !pace.isYielding;
    return m_isInOrder && !m_usesHostClock && !isSuspected && !launch.waitsForEvents && !m_otherWork
        && (quote.isSteady || (quote.isSlight && launch.isTimedSparingly()))
        && quote.expected <= roomInBatch(launch, pace) / 4
        && launch.exposure(quote) <= mostExposedSlices * pace.slice / 2;
}

[[gnu::hot]] PacedQueue::Place PacedQueue::add(const UncutLaunch& launch, const LaunchPrice::Quote& quote,
                                               const Now& now)
{
    auto& batch = *m_open;
    auto& untimed = batch.untimed;
    const auto pace = batch.pace;
    m_smallTransfers = 0;
    ++batch.piece.launches;
    batch.soonest += quote.soonest;
    batch.exposure += launch.exposure(quote);
    batch.isUnknown |= !quote.isKnown;
    m_lastBatch = {batch.opened, batch.piece.launches, pace};

    if (timesBatches() && mayGoUntimed(launch, quote, pace)) {
        const auto expected =
            quote.isKnown ? std::max(quote.expected, 1ns) : std::max(expectedOfLaunch(launch, quote, pace), firstGuess);
        untimed.priced += expected;
        auto& kind = batch.kinds[{launch.price, LaunchPrice::placeOf(launch.worstCase)}];
        kind = {launch.worstCase, kind.priced + expected, kind.launches + 1};
        return {.price = expected};
    }
    const auto room = roomInBatch(launch, pace);
    if (mayGoUntimed(launch, quote, pace) && untimed.priced + 2 * quote.expected <= room
        && batch.exposure < mostExposedSlices * pace.slice
        && !m_sampler.takes(2 * ratioOf(quote.expected, room), rarityOf(launch))) {
        untimed.priced += std::max(quote.expected, 1ns);
        untimed.due =
            std::max(untimed.due, quote.expected < quickerThanSending ? batch.opened : now()) + quote.expected;
        return {.price = quote.expected};
    }
    batch.last = {true,
                  launch.price,
                  launch.worstCase,
                  launch.timingCost,
                  expectedOfLaunch(launch, quote, pace),
                  quote.isSteady,
                  launch.isTimedSparingly()};
    ++m_closing;
    return {std::exchange(m_open, nullptr), true};
}

void PacedQueue::close(const Place& place, Instant sent, std::unique_ptr<Stamp> end,
                       std::vector<std::shared_ptr<Stamp>> awaited)
{
    const std::scoped_lock lock(m_mutex);
    place.batch->closed = sent;
    place.batch->end = std::move(end);
    std::ranges::move(awaited, std::back_inserter(place.batch->prerequisites));
    m_closed.push_back(place.batch);
    --m_closing;
}

void PacedQueue::closeOpenBatch(Instant now)
{
    std::unique_lock lock(m_mutex);
    const Place place{std::exchange(m_open, nullptr)};
    if (!place.batch)
        return;
    ++m_closing;
    lock.unlock();
    close(place, now, mark());
}

void PacedQueue::abandonOpenBatch(Instant now)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_open)
        return;
    m_open->closed = now;
    m_closed.push_back(std::exchange(m_open, nullptr));
}

void PacedQueue::noteOtherWork(Instant now)
{
    closeOpenBatch(now);
    timeOtherWork(nullptr);
    const std::scoped_lock lock(m_mutex);
    m_otherWork = now;
}

bool PacedQueue::noteCommand(Instant now, std::optional<Duration> priceIfSmallTransfer)
{
    constexpr unsigned mostInARow = 4;
    if (!priceIfSmallTransfer || ++m_smallTransfers > mostInARow) {
        noteOtherWork(now);
        return true;
    }
    if (const std::scoped_lock lock(m_mutex); m_open)
        m_open->untimed.priced += *priceIfSmallTransfer;
    return false;
}

void PacedQueue::noteWaitForHost(Instant now)
{
    noteOtherWork(now);
    const std::scoped_lock lock(m_mutex);
    m_mayAwaitHost = true;
}

bool PacedQueue::mayAwaitHost() const
{
    const std::scoped_lock lock(m_mutex);
    return m_mayAwaitHost || std::ranges::any_of(m_closed, &Batch::mayAwaitHost);
}

void PacedQueue::timeOtherWork(std::shared_ptr<Stamp> stamp)
{
    // The earlier one goes after the lock, since letting go of a stamp calls the driver.
    const std::scoped_lock lock(m_mutex);
    std::swap(m_otherWorkEnd, stamp);
}

void PacedQueue::noteWait(Span wait, bool isEmptied)
{
    std::shared_ptr<Stamp> ended;
    std::unique_lock lock(m_mutex);
    if (isEmptied && m_otherWork <= wait.start) {
        m_otherWork.reset();
        ended = std::move(m_otherWorkEnd);
    }
    if (!m_open || !m_open->ticket)
        return;
    auto& untimed = m_open->untimed;
    untimed.due = std::max(untimed.due, wait.start);
    if (wait.end > untimed.due + lateEnoughToTell) {
        untimed.busyUntil = wait.end;
        lock.unlock();
        if (const std::unique_lock ordered(order, std::try_to_lock); ordered)
            closeOpenBatch(wait.end);
    } else if (isEmptied && untimed.busyUntil == Instant{}) {
        untimed.emptied = wait.end;
        untimed.pricedWhenEmptied = untimed.priced;
        m_open->exposure = 0ns;
    }
}

void PacedQueue::await(bool empties, const std::function<void()>& wait)
{
    const auto start = Clock::now();
    ++m_waiters;
    wait();
    noteWait({start, Clock::now()}, empties);
    --m_waiters;
}

void PacedQueue::closeIfOverdue(Instant now)
{
    if (m_waiters > 0)
        return;
    // If it is taken, a command is going in, and there will be another time.
    const std::unique_lock ordered(order, std::try_to_lock);
    std::unique_lock lock(m_mutex);
    const bool isOverdue =
        ordered && !isBlocked() && m_open && m_open->ticket && now - m_open->released() >= m_open->longestOpen;
    lock.unlock();
    if (isOverdue)
        closeOpenBatch(now);
}

Duration PacedQueue::expectedOf(const Batch& batch) const
{
    const std::scoped_lock lock(m_mutex);
    return batch.expected();
}

void PacedQueue::release(Batch& batch, Throttle::Ticket ticket)
{
    const std::scoped_lock lock(m_mutex);
    batch.ticket = std::move(ticket);
}

std::optional<Instant> PacedQueue::backlogClears(Instant now, Ledger::Pace pace, Backlog backlog) const
{
    const std::scoped_lock lock(m_mutex);
    const Batch* first = nullptr;
    std::size_t count = 0;
    std::size_t untimed = 0;
    Duration expected{};
    Duration soonest{};
    Duration exposure{};
    bool mayBeEndless = false;
    for (const auto& batch : m_closed) {
        if (!batch->ticket)
            continue;
        first = first ? first : batch.get();
        ++count;
        untimed += batch->untimed.priced > 0ns ? 1 : 0;
        expected += batch->expected();
        soonest += batch->soonest;
        exposure += batch->exposure;
        mayBeEndless |= batch->isUnknown && batch->exposure > mostExposedSlices * pace.slice;
    }
    // A second keeps the device busy while the host deals with the first.
    const bool isTooMuch = count >= mostBatchesInFlight || untimed >= mostUntimedBatchesInFlight
        || expected > scaled(pace.slice, backlog == Backlog::Deep ? 6 : 1.5)
        || exposure > 2 * mostExposedSlices * pace.slice;
    if (count == 0 || !(pace.isOneAtATime || mayBeEndless || (count >= 2 && isTooMuch)))
        return std::nullopt;

    const auto began = std::max(first->released(), m_lastEnd);
    const auto firstEnds = std::max(began + first->soonest, first->closed);
    if (const auto wake = std::min(firstEnds, began + soonest - wakingTime); wake > now)
        return wake;
    const auto overdue = now - firstEnds;
    return overdue < wakingTime && soonest - first->soonest < wakingTime ? now
                                                                         : now + std::max<Duration>(overdue / 16, 1us);
}

bool PacedQueue::isWorthWaitingFor(Instant now)
{
    const std::scoped_lock lock(m_mutex);
    if (m_closed.empty() || std::ranges::any_of(m_closed, &Batch::mayAwaitHost))
        return false;
    const auto& first = *m_closed.front();
    return m_patience.lasts(now, std::max(first.closed, m_lastEnd) + first.expected());
}

bool PacedQueue::isTendedByProgram(Instant now) const
{
    const std::scoped_lock lock(m_mutex);
    return m_open && m_open->ticket && m_closed.size() <= 1 && now - m_open->opened < m_open->longestOpen;
}

void PacedQueue::settle(const Now& now, Throttle& throttle)
{
    if (m_isSettling.exchange(true))
        return;
    const auto done = [](std::atomic<bool>* flag) { *flag = false; };
    const std::unique_ptr<std::atomic<bool>, decltype(done)> settling(&m_isSettling);

    for (std::size_t place = 0;;) {
        std::unique_lock lock(m_mutex);
        if (place == m_closed.size())
            return;
        // Outlasts the lock, since letting go of a stamp calls the driver.
        auto batch = m_closed[place];
        const bool hasTicket = batch->ticket.has_value();
        lock.unlock();
        if (!hasTicket || (batch->end && batch->end->state() == Stamp::State::Pending)) {
            if (m_isInOrder)
                return;
            ++place;
            continue;
        }

        const auto [bill, isSurprise, hasUntimed] =
            timesBatches() ? m_batchTimer.account(*batch, throttle) : batch->account(now(), m_timer, throttle);
        throttle.settle(now(), *batch->ticket, bill);
        m_usesHostClock = m_timer.usesHostClock();

        lock.lock();
        m_closed.erase(m_closed.begin() + place);
        m_lastEnd = bill.usage.window.end;
        m_patience.noteEnd(m_lastEnd);
        if (hasUntimed)
            m_usualCharge += (bill.usage.busy - bill.presumed - m_usualCharge) / 4;
        if (isSurprise)
            m_sampler.noteSurprise();
        else if (hasUntimed)
            m_sampler.noteAgreement(bill.piece.launches);
        lock.unlock();
    }
}

bool PacedQueue::isEmpty() const
{
    const std::scoped_lock lock(m_mutex);
    return !m_open && m_closing == 0 && m_closed.empty();
}

} // namespace leash
