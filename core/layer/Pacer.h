#pragma once

#include "core/board/Throttle.h"
#include "core/layer/KernelCosts.h"
#include "core/layer/LaunchCall.h"
#include "core/throttle/DispatchTimer.h"

namespace leash::layer {

/// Keeps launches that stay on the program's own queues under the cap.
///
/// Short ones go in batches of about a slice. A batch takes one ticket before its first launch, and only its last
/// launch is timed; the others are charged at what they took when they last were. Any other launch is a batch alone.
class Pacer {
public:
    struct Batch {
        enum class State { Open, Closing, Closed };

        cl_command_queue queue = nullptr;
        bool isShort = true;
        Duration reserved{};
        Duration slice{}; // that was in force when it began
        Piece piece;
        std::optional<Throttle::Ticket> ticket; // absent while it waits behind a gate
        State state = State::Open;
        Duration untimed{};

        cl::Event last;
        Instant lastSent;
        std::shared_ptr<KernelCosts> lastCosts;
        std::optional<Extent> lastExtent;
    };

    /// A launch's place in a batch.
    struct Place {
        std::shared_ptr<Batch> batch;
        bool isLast = false;
    };

    explicit Pacer(Throttle& throttle);

    /// In the queue's open batch, if it has one that the launch may join.
    std::optional<Place> join(cl_command_queue queue, const Quote& quote);

    /// At the head of a new batch, which has no ticket yet.
    Place begin(cl_command_queue queue, const Quote& quote, bool mayBeJoined, std::string_view kernel);

    /// Waits for the cap and for the queue's earlier batches. Returns whether the batch got its ticket.
    bool awaitTicket(Batch& batch, Duration patience);

    /// Asks once, and otherwise says when to ask again.
    std::optional<Instant> tryTicket(Batch& batch);

    /// Once a batch's last launch has been sent.
    void close(Batch& batch, cl::Event last, Instant sent, std::shared_ptr<KernelCosts> costs, const Quote& quote);

    /// Pays for the batches that have ended, or have been open for longer than `idle`. Returns whether any are left.
    bool settle(Duration idle = 20ms);

    bool usesHostClock() const { return m_usesHostClock; }

private:
    bool isHeld() const { return m_throttle.seat().paused || m_throttle.seat().cancelled; }
    Place placeIn(const std::shared_ptr<Batch>& batch, const Quote& quote, bool mayBeJoined) const;
    std::optional<Duration> backlogBefore(const Batch& batch);
    std::optional<Span> spanOf(const Batch& batch);

    Throttle& m_throttle;

    std::mutex m_mutex; // never held in the driver, whose callbacks can launch
    std::vector<std::shared_ptr<Batch>> m_batches;

    std::mutex m_settling;
    DispatchTimer m_timer;
    std::atomic<bool> m_usesHostClock = false;
};

} // namespace leash::layer
