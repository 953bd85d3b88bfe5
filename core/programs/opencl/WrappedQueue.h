#pragma once

#include "core/base/DriverHabits.h"
#include "core/cap/pacer/Pacer.h"
#include "core/programs/opencl/CallbackStamp.h"
#include "core/programs/opencl/Driver.h"

#include <span>

namespace leash::layer {

/// One of the program's command queues. Its `order` also keeps other commands from between the two of a cut launch.
class WrappedQueue : public PacedQueue {
public:
    WrappedQueue(cl_command_queue handle, DriverHabits habits);

    cl_context context = nullptr;
    cl_device_id device = nullptr;
    std::atomic<Pacer*> pacer = nullptr; // from its first launch that goes as it is

    /// A call that blocks cannot hold `order`, and nothing says when the driver has put its command in.
    std::atomic<int> blockingCalls = 0;
    Instant lastBlockingCall; // under `order`

    std::atomic<cl_int> failure = CL_SUCCESS; // see Failures.h

    /// With `order` held: waits until those have returned, or have had ample time to take their places.
    void letBlockingCallsIn() const;

    /// For a queue whose profiling only we want. Where the driver lets us, it is then on only while it is needed.
    void spareProfiling() { m_switchesProfiling = m_habits.switchesProfiling; }

    /// With `order` held: whether the next commands need it, and that all will from now on.
    void setProfiling(bool isNeeded);
    void keepProfiling();
    bool isProfiledAlways() const { return !m_switchesProfiling; }

    /// With `order` held, before a command that is not a launch. Returns whether it ends a batch.
    bool beforeCommand(bool isSmallTransfer);

    /// The program has waited since `start` for some of its commands, or for all.
    void afterWait(Instant start, bool isForAll);

    /// With `order` held, before the first launch of a batch, which is to wait for these events.
    void beginBatch(std::span<const cl_event> waits, cl_event gate);

    /// Before the program flushes the queue or waits for it. A batch that is timed as a whole must go in one piece.
    void beforeFlush();

    /// With `order` held, for a command that has just been enqueued and whose status another thread will ask for.
    void prepareToAsk(const cl::Event& event) const;

    /// Likewise. Each is null if there is no event.
    std::unique_ptr<Stamp> stampOfLast(cl::Event launch, std::function<void(Duration took)> onTimed);
    std::unique_ptr<Stamp> stampOfCommand(cl::Event command) const;

private:
    std::unique_ptr<Stamp> mark() override;
    bool isBlocked() const override
    {
        return blockingCalls > 0 && (m_habits.locksQueueWhileWaiting || m_switchesProfiling);
    }

    cl_command_queue m_handle;
    DriverHabits m_habits;
    std::shared_ptr<const Arrival> m_batchStart; // under `order`, as are the next two
    bool m_hasUnflushedWork = false;
    bool m_isProfiled = true;
    std::atomic<bool> m_switchesProfiling = false;
};

DriverHabits habitsOf(cl_device_id device);

/// Null for a user event, or what is no event.
cl_command_queue queueOf(cl_event event);

/// Null if the handle is not a queue's.
WrappedQueue* wrappedQueue(cl_command_queue handle);

} // namespace leash::layer
