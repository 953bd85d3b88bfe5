#pragma once

#include "core/base/Time.h"
#include "core/kernel/Geometry.h"
#include "core/layer/Driver.h"

#include <atomic>
#include <mutex>

namespace leash::layer {

/// One of the program's command queues.
struct WrappedQueue {
    explicit WrappedQueue(cl_command_queue handle);

    cl_context context = nullptr;
    cl_device_id device = nullptr;
    bool isInOrder = true;

    /// Held while a command is put in, since one launch can be two commands that nothing may come between.
    std::recursive_mutex order;

    /// A call that blocks cannot hold `order`, and nothing says when the driver has put its command in.
    std::atomic<int> blockingCalls = 0;
    Instant lastBlockingCall; // under `order`

    std::atomic<cl_int> failure = CL_SUCCESS; // see Failures.h

    /// With `order` held: waits until those have returned, or have had ample time to take their places.
    void letBlockingCallsIn() const;
};

/// Null if the handle is not a queue's.
std::shared_ptr<WrappedQueue> wrappedQueue(cl_command_queue handle);

/// A call of clEnqueueNDRangeKernel or clEnqueueTask, as the program made it.
struct LaunchCall {
    cl_command_queue queue = nullptr;
    cl_kernel kernel = nullptr;
    cl_uint dimensions = 1;
    const std::size_t* offset = nullptr;
    const std::size_t* global = nullptr;
    const std::size_t* local = nullptr;
    cl_uint waitCount = 0;
    const cl_event* waitList = nullptr;
    cl_event* event = nullptr;
    bool isTask = false;

    /// Set once the call has been answered, after which it must not be sent again.
    std::optional<cl_int> result;

    /// Nothing if it is empty or makes no sense. Where the local size is left to the driver, it is 1 here.
    std::optional<Geometry> geometry() const;

    /// Passes it to the driver as it is, but behind `gate` if there is one.
    void send(cl_event gate = nullptr);

    /// As send(), and returns its event, if it was accepted.
    cl::Event sendWithEvent(cl_event gate);

    /// Enqueues a marker that completes when the launch could start. Nothing if the driver rejects the wait list.
    cl::Event markReady(const WrappedQueue& wrapped) const;

    /// Enqueues a command that does nothing, and is ordered as a launch with this wait list would be.
    cl_int mark(const WrappedQueue& wrapped, cl_uint count, const cl_event* waits, cl_event* marker) const;
};

} // namespace leash::layer
