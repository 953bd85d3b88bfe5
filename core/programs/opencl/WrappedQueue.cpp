#include "core/programs/opencl/WrappedQueue.h"

#include "core/programs/opencl/EventStamp.h"
#include "core/programs/opencl/Session.h"

#include <thread>

namespace leash::layer {

WrappedQueue::WrappedQueue(cl_command_queue handle, DriverHabits habits)
    : PacedQueue(
          !(cl::CommandQueue(handle, true).getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
          habits.submitsOnFlush ? Timing::OfBatches : Timing::OfCommands)
    , m_handle(handle)
    , m_habits(habits)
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

void WrappedQueue::setProfiling(bool isNeeded)
{
    // `auto` may want the times of any command.
    const bool isWanted = isNeeded || isWatched();
    if (isWanted == m_isProfiled || !m_switchesProfiling)
        return;
    // The switch is not safe beside another thread's command, so a queue that threads share keeps its profiling.
    if (blockingCalls > 0)
        keepProfiling();
    else if (driver.clSetCommandQueueProperty(m_handle, CL_QUEUE_PROFILING_ENABLE, isWanted, nullptr) == CL_SUCCESS)
        m_isProfiled = isWanted;
    else
        m_switchesProfiling = false;
}

void WrappedQueue::keepProfiling()
{
    m_switchesProfiling = false;
    if (std::exchange(m_isProfiled, true))
        return;
    letBlockingCallsIn();
    driver.clSetCommandQueueProperty(m_handle, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, nullptr);
}

bool WrappedQueue::beforeCommand(bool isSmallTransfer)
{
    bool endsBatch = true;
    const auto price = m_habits.isBusyWithSmallTransfers ? (m_isProfiled ? 2 : 1) * smallTransferTime : 0ns;
    session().attempt(
        [&] { endsBatch = noteCommand(Clock::now(), isSmallTransfer ? std::optional(price) : std::nullopt); });
    m_hasUnflushedWork |= endsBatch;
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

void WrappedQueue::beginBatch(std::span<const cl_event> waits, cl_event gate)
{
    if (!timesBatches())
        return;
    // What went before is not to be charged, and a gate is opened only once the driver has reached it.
    if (std::exchange(m_hasUnflushedWork, false) || gate)
        clFlush(m_handle);
    std::vector<cl_event> all(waits.begin(), waits.end());
    if (gate)
        all.push_back(gate);
    cl_event marker = nullptr;
    clEnqueueMarkerWithWaitList(m_handle, all.size(), all.empty() ? nullptr : all.data(), &marker);
    m_batchStart = Arrival::of(cl::Event(marker), CL_SUBMITTED);
}

void WrappedQueue::beforeFlush()
{
    if (!timesBatches())
        return;
    const std::scoped_lock lock(order);
    session().attempt([&] { closeOpenBatch(Clock::now()); });
}

void WrappedQueue::prepareToAsk(const cl::Event& event) const
{
    // Asked first from one of our threads, it could wait for a read that is waiting for that thread.
    if (cl_int status = 0; m_habits.locksQueueWhileWaiting && event())
        clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
}

std::unique_ptr<Stamp> WrappedQueue::stampOfLast(cl::Event launch, std::function<void(Duration)> onTimed)
{
    if (timesBatches())
        return stampOfBatch(std::move(m_batchStart), launch, std::move(onTimed));
    prepareToAsk(launch);
    return stampOfLaunch(std::move(launch), std::move(onTimed));
}

std::unique_ptr<Stamp> WrappedQueue::stampOfCommand(cl::Event command) const
{
    prepareToAsk(command);
    return timesBatches() ? nullptr : stampOfMark(std::move(command));
}

std::unique_ptr<Stamp> WrappedQueue::mark()
{
    cl_event marker = nullptr;
    setProfiling(true);
    const auto result = clEnqueueMarkerWithWaitList(m_handle, 0, nullptr, &marker);
    setProfiling(false);
    if (result != CL_SUCCESS)
        return nullptr;
    auto stamp =
        timesBatches() ? stampOfBatch(std::move(m_batchStart), cl::Event(marker)) : stampOfCommand(cl::Event(marker));
    clFlush(m_handle);
    return stamp;
}

DriverHabits habitsOf(cl_device_id device)
{
    return DriverHabits::of(infoOf(cl::Device(device, true)));
}

cl_command_queue queueOf(cl_event event)
{
    cl_command_queue queue = nullptr;
    driver.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), static_cast<void*>(&queue), nullptr);
    return queue;
}

WrappedQueue* wrappedQueue(cl_command_queue handle)
{
    if (auto* known = session().queues.borrow(handle))
        return known;
    // An extension can make queues too.
    cl_device_id device = nullptr;
    if (clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&device), nullptr)
        != CL_SUCCESS)
        return nullptr;
    const auto queue = std::make_shared<WrappedQueue>(handle, habitsOf(device));
    session().queues.add(handle, queue);
    return queue.get();
}

} // namespace leash::layer
