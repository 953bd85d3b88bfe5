#pragma once

#include "core/cap/pacer/BatchTimer.h"
#include "core/cap/pacer/Patience.h"
#include "core/cap/pacer/TimingSampler.h"

#include <deque>
#include <functional>

namespace leash {

/// The clock, which tests replace.
using Now = std::function<Instant()>;

/// One of a program's queues, and the batches on it that have yet to be paid for. An API derives its own queues from
/// it, and tells it of everything that goes into them.
class PacedQueue : public std::enable_shared_from_this<PacedQueue> {
public:
    /// What the API is to do with a launch.
    struct Place {
        std::shared_ptr<Batch> batch; // null for an untimed launch that has joined one
        bool isTimed = false;         // then the launch ends its batch, and close() must follow
        Duration price{};             // at which an untimed one is charged
    };

    /// How much may be in flight, as far as the caps allow: enough to keep the device busy from one batch to the next,
    /// or also while a program that has been kept waiting prepares its next work.
    enum class Backlog { Shallow, Deep };

    /// What the API's stamps time: their own commands on the device's clock, or all of the batch that they end, on the
    /// host's. A launch that has to be timed is then a batch by itself.
    enum class Timing { OfCommands, OfBatches };

    explicit PacedQueue(bool isInOrder, Timing timing = Timing::OfCommands);
    PacedQueue(const PacedQueue&) = delete;
    PacedQueue& operator=(const PacedQueue&) = delete;
    virtual ~PacedQueue() = default;

    bool isInOrder() const { return m_isInOrder; }
    bool timesBatches() const { return m_timing == Timing::OfBatches; }

    /// Held while anything is put into the queue, from finding a launch's place until it has been sent.
    std::recursive_mutex order;

    /// With `order` held: the stamp of a timed launch that has just been sent, or null if the driver refused it, and
    /// those of the events that it waits for.
    void close(const Place& place, Instant sent, std::unique_ptr<Stamp> end,
               std::vector<std::shared_ptr<Stamp>> awaited = {});

    /// With `order` held, before a command that is not a launch and may take a while, which must not be charged.
    void noteOtherWork(Instant now);

    /// Likewise, but a few small transfers in a row may lie within a batch, which pays their prices. Returns whether
    /// it is more than that.
    static constexpr std::size_t mostBytesInSmallTransfer = 64 << 10;
    bool noteCommand(Instant now, std::optional<Duration> priceIfSmallTransfer);

    /// Likewise, before a command that may wait for something which the program has yet to do. Until the launch after
    /// it has ended, the program is not kept waiting for this queue.
    void noteWaitForHost(Instant now);
    bool mayAwaitHost() const;

    /// Whether `auto` needs to tell the program's own delays from others'. The API should then give a stamp for each
    /// such command once it is sent, and for each event that a launch waits for.
    bool isWatched() const { return m_isWatched; }
    void timeOtherWork(std::shared_ptr<Stamp> stamp);

    /// With `order` held: ends the open batch with a mark, if there is one.
    void closeOpenBatch(Instant now);

    /// The program has waited for some of the queue's commands, or if `isEmptied` for all that it had sent.
    void noteWait(Span wait, bool isEmptied);

    /// Calls `wait` and notes that. Meanwhile the open batch stays open, for a queue that cannot always be marked.
    void await(bool empties, const std::function<void()>& wait);

    /// Whether all that it was sent has been paid for.
    bool isEmpty() const;

protected:
    /// Puts a command into the queue that does nothing. Null if that fails, or may not be done now.
    virtual std::unique_ptr<Stamp> mark() = 0;

    /// With `order` held: whether another thread is in a wait that would hold up mark().
    virtual bool isBlocked() const { return false; }

private:
    friend class Pacer;

    struct LastBatch {
        Instant opened;
        unsigned launches = 0;
        Ledger::Pace pace;
    };

    std::optional<Place> join(const UncutLaunch& launch, const Now& now, bool isHeld);
    Place begin(const UncutLaunch& launch, std::optional<Throttle::Ticket> ticket, Ledger::Pace pace, Instant now);
    Place add(const UncutLaunch& launch, const LaunchPrice::Quote& quote, const Now& now);
    bool mayJoin(const UncutLaunch& launch, const LaunchPrice::Quote& quote) const;
    bool mayGoUntimed(const UncutLaunch& launch, const LaunchPrice::Quote& quote, Ledger::Pace pace) const;

    /// What to reserve for a batch that begins with this launch.
    Duration expectedOfBatch(const UncutLaunch& launch, Ledger::Pace pace) const;
    Duration expectedOf(const Batch& batch) const;
    void release(Batch& batch, Throttle::Ticket ticket);

    /// When to look again, if the driver has too much to be given more.
    std::optional<Instant> backlogClears(Instant now, Ledger::Pace pace, Backlog backlog) const;
    bool isWorthWaitingFor(Instant now);

    void closeIfOverdue(Instant now);
    void abandonOpenBatch(Instant now);
    bool isTendedByProgram(Instant now) const;
    void settle(const Now& now, Throttle& throttle);

    const bool m_isInOrder;
    const Timing m_timing;
    std::atomic<bool> m_usesHostClock = false;
    std::atomic<bool> m_isWatched = false;
    std::atomic<int> m_waiters = 0;
    unsigned m_smallTransfers = 0; // in a row; under `order`

    mutable std::mutex m_mutex; // never held in the driver, whose callbacks can launch
    std::shared_ptr<Batch> m_open;
    unsigned m_closing = 0; // batches whose last command is on its way to the driver
    std::deque<std::shared_ptr<Batch>> m_closed;
    TimingSampler m_sampler;
    std::optional<LastBatch> m_lastBatch; // until the program comes with the next one's first launch
    Duration m_usualCharge{};             // of a batch with untimed launches
    Instant m_lastEnd;
    std::optional<Instant> m_otherWork; // when it was put in, while it may still be there
    std::shared_ptr<Stamp> m_otherWorkEnd;
    bool m_mayAwaitHost = false; // since the last batch began
    Patience m_patience;

    std::atomic<bool> m_isSettling = false; // whoever sets it has the timer
    DispatchTimer m_timer;
    BatchTimer m_batchTimer;
};

} // namespace leash
