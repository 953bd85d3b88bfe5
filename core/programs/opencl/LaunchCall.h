#pragma once

#include "core/kernel/model/Geometry.h"
#include "core/programs/opencl/WrappedQueue.h"

namespace leash::layer {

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

    /// Whether geometry() would give this. It is quicker than that.
    bool hasGeometry(const Geometry& other) const;

    std::span<const cl_event> waits() const { return {waitList, waitList ? waitCount : 0}; }

    /// As UncutLaunch::waitsForEvents.
    bool waitsForEvents(const WrappedQueue& wrapped) const;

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
