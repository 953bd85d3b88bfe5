#pragma once

#include "core/cap/pacer/PacedQueue.h"

namespace leash {

/// Holds launches that stay on a program's own queues to the caps, whatever their API. For each launch, the API tries
/// join(), or else gets a turn and calls begin(). Only the calls that are named so wait.
class Pacer {
public:
    using Place = PacedQueue::Place;

    struct Turn {
        std::optional<Throttle::Ticket> ticket;
        Instant askAgain; // if there is no ticket
        Ledger::Pace pace;
    };

    explicit Pacer(Throttle& throttle, Now now = Clock::now);

    /// With the queue's `order` held: a place in its open batch, if it has one that the launch may join.
    std::optional<Place> join(PacedQueue& queue, const UncutLaunch& launch)
    {
        return queue.join(launch, m_now, isHeld());
    }

    /// Asks once whether the caps, and what is in flight on the queue, allow a new batch that begins with this launch.
    Turn tryTurn(PacedQueue& queue, const UncutLaunch& launch);

    /// Asks until there is a ticket, or it is clear that there will be none within `patience`.
    Turn awaitTurn(PacedQueue& queue, const UncutLaunch& launch, Duration patience);

    /// The same in two steps, for an API that can hold nothing back but the program's thread. The first waits for
    /// enough of what is in flight to end, unless that may be waiting for the thread. The second waits for the caps
    /// and for the end of a pause, and never returns to a job that has been cancelled.
    void awaitRoom(PacedQueue& queue, PacedQueue::Backlog backlog);
    Turn awaitTicket(PacedQueue& queue, const UncutLaunch& launch);

    /// With the queue's `order` held: a place at the head of a new batch. If the turn has no ticket, the API must hold
    /// the queue back from here on, until tryRelease() lets the batch go.
    Place begin(PacedQueue& queue, const UncutLaunch& launch, Turn turn);

    /// For a batch that is held back and could otherwise start. Returns when to ask again, unless it may go.
    std::optional<Instant> tryRelease(PacedQueue& queue, Batch& batch);

    /// Pays for the queue's batches that have ended.
    void settle(PacedQueue& queue);

    /// Ends the batches that have been left open, and pays for all that have ended. It is to be called once a slice,
    /// for as long as it returns that some are left.
    bool tend();

    /// For a process that is ending: as tend(), but open batches are charged at their prices.
    void flush();

    /// Whether some queue's driver has given times that make no sense.
    bool usesHostClock() const { return m_usesHostClock; }

private:
    bool isHeld() const { return m_throttle.isPaused() || m_throttle.isCancelled(); }
    void sleep(std::uint32_t notifications, Instant until) const;
    Throttle::Answer request(Duration expected);
    std::vector<std::shared_ptr<PacedQueue>> busyQueues();

    Throttle& m_throttle;
    Now m_now;
    std::atomic<bool> m_usesHostClock = false;

    std::mutex m_mutex;
    std::vector<std::shared_ptr<PacedQueue>> m_queues; // those that have batches
};

} // namespace leash
