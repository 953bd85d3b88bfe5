#pragma once

#include "core/cap/pacer/Pacer.h"
#include "core/programs/opencl/Driver.h"

namespace leash::layer {

/// One of the program's command queues. Its `order` also keeps other commands from between the two of a cut launch.
class WrappedQueue : public PacedQueue {
public:
    explicit WrappedQueue(cl_command_queue handle);

    cl_context context = nullptr;
    cl_device_id device = nullptr;
    std::atomic<Pacer*> pacer = nullptr; // from its first launch that goes as it is

    /// A call that blocks cannot hold `order`, and nothing says when the driver has put its command in.
    std::atomic<int> blockingCalls = 0;
    Instant lastBlockingCall; // under `order`

    std::atomic<cl_int> failure = CL_SUCCESS; // see Failures.h

    /// With `order` held: waits until those have returned, or have had ample time to take their places.
    void letBlockingCallsIn() const;

    /// With `order` held, before a command that is not a launch. Returns whether it ends a batch.
    bool beforeCommand(bool isSmallTransfer);

    /// The program has waited since `start` for some of its commands, or for all.
    void afterWait(Instant start, bool isForAll);

private:
    std::unique_ptr<Stamp> mark() override;

    cl_command_queue m_handle;
};

/// Null if the handle is not a queue's.
WrappedQueue* wrappedQueue(cl_command_queue handle);

} // namespace leash::layer
