#include "core/programs/opencl/WrappedQueue.h"

#include "core/programs/opencl/EventStamp.h"
#include "core/programs/opencl/Session.h"

#include <thread>

namespace leash::layer {

WrappedQueue::WrappedQueue(cl_command_queue handle)
    : PacedQueue(
          !(cl::CommandQueue(handle, true).getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
    , m_handle(handle)
{
    const cl::CommandQueue queue(handle, true);
    queue.getInfo(CL_QUEUE_CONTEXT, &context);
    queue.getInfo(CL_QUEUE_DEVICE, &device);
}

void WrappedQueue::letBlockingCallsIn() const
{
    constexpr Duration ample = 100ms;
    while (blockingCalls > 0 && Clock::now() < lastBlockingCall + ample)
        std::this_thread::sleep_for(50us);
}

bool WrappedQueue::beforeCommand(bool isSmallTransfer)
{
    bool endsBatch = true;
    session().attempt([&] { endsBatch = noteCommand(Clock::now(), isSmallTransfer); });
    return endsBatch;
}

void WrappedQueue::afterWait(Instant start, bool isForAll)
{
    session().attempt([&] {
        noteWait({start, Clock::now()}, isForAll);
        // At once, since this may be the last that the program does.
        if (auto* known = pacer.load())
            known->settle(*this);
    });
}

std::unique_ptr<Stamp> WrappedQueue::mark()
{
    cl_event marker = nullptr;
    if (clEnqueueMarkerWithWaitList(m_handle, 0, nullptr, &marker) != CL_SUCCESS)
        return nullptr;
    clFlush(m_handle);
    return stampOfMark(cl::Event(marker));
}

WrappedQueue* wrappedQueue(cl_command_queue handle)
{
    if (auto* known = session().queues.borrow(handle))
        return known;
    // An extension can make queues too.
    if (clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, 0, nullptr, nullptr) != CL_SUCCESS)
        return nullptr;
    const auto queue = std::make_shared<WrappedQueue>(handle);
    session().queues.add(handle, queue);
    return queue.get();
}

} // namespace leash::layer
