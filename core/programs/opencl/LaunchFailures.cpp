#include "core/programs/opencl/LaunchFailures.h"

#include "core/programs/opencl/Session.h"
#include "core/programs/opencl/WrappedQueue.h"

namespace leash::layer {
namespace {

/// Until then, waiting costs no lookup and no call of the driver.
std::atomic<bool> hasAnyFailed;

} // namespace

void failQueuesOf(cl_context context, cl_int failure)
{
    hasAnyFailed = true;
    session().queues.forEach([&](WrappedQueue& queue) {
        if (queue.context == context)
            queue.failure = failure;
    });
}

cl_int takeFailure(cl_command_queue queue)
{
    const auto wrapped = hasAnyFailed ? session().queues.find(queue) : nullptr;
    return wrapped ? wrapped->failure.exchange(CL_SUCCESS) : CL_SUCCESS;
}

cl_int takeFailure(cl_event event)
{
    if (!hasAnyFailed)
        return CL_SUCCESS;
    cl_command_queue queue = nullptr;
    const auto error = driver.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                                             static_cast<void*>(&queue), nullptr);
    return error != CL_SUCCESS ? error : takeFailure(queue);
}

} // namespace leash::layer
