#pragma once

#include "core/programs/opencl/LaunchCall.h"
#include "core/programs/opencl/WrappedObjects.h"

namespace leash::layer {

/// What the event that the program holds for a cut launch is made to say. In truth it is a marker's.
struct CutTimes {
    cl_command_type type = CL_COMMAND_NDRANGE_KERNEL;
    bool areWanted = true;
    std::atomic<bool> hasStarted = false;

    // On the device's clock. The marker's own are of no use: behind a user event, NVIDIA's driver leaves them zero.
    std::atomic<cl_ulong> queued = 0;    // when the program asked for the launch
    std::atomic<cl_ulong> submitted = 0; // when its first dispatch was sent
    std::atomic<cl_ulong> start = 0;
    std::atomic<cl_ulong> end = 0; // of its last dispatch; it is set last
};

/// Answers a valid call by handing the launch to the Dispatcher, which runs it on a queue of ours. On the program's
/// queue two markers take its place: one tells us when it may start, and the other waits until we say that it has
/// ended.
///
/// The call is left unanswered if the driver rejects its wait list.
void sendCut(LaunchCall& call, WrappedQueue& queue, std::shared_ptr<KernelOnDevice> kernel, Launch launch,
             Arguments arguments, const Forecast& forecast);

/// Tells the supervisor how a kernel goes, and warns once if a loop which nothing bounds cannot be cut.
void declare(KernelOnDevice& kernel, const KernelReport& report);

} // namespace leash::layer
