#include "core/programs/opencl/Exit.h"
#include "core/programs/opencl/Hooks.h"
#include "core/programs/opencl/LaunchFailures.h"
#include "core/programs/opencl/Session.h"
#include "core/programs/opencl/WrappedQueue.h"

namespace leash::layer {
namespace {

using Properties = std::vector<cl_queue_properties>;

/// The driver will refuse a device that we cannot describe, or else gets the usual treatment.
DriverHabits habitsIfKnown(cl_device_id device)
try {
    return habitsOf(device);
} catch (const cl::Error&) {
    return {};
}

void addQueue(cl_command_queue handle, DriverHabits habits, std::optional<Properties> asked)
{
    session().attempt([&] {
        session().askedProperties.add(handle, asked ? std::make_shared<Properties>(*asked) : nullptr);
        const auto queue = std::make_shared<WrappedQueue>(handle, habits);
        // Another layer may be timing its commands too.
        if (asked && isOnlyOpenClLayer())
            queue->spareProfiling();
        session().queues.add(handle, queue);
    });
}

cl_command_queue createQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int* error)
{
    const auto habits = habitsIfKnown(device);
    const bool addsProfiling = !habits.submitsOnFlush && !(flags & CL_QUEUE_PROFILING_ENABLE);
    auto* handle =
        driver.clCreateCommandQueue(context, device, addsProfiling ? flags | CL_QUEUE_PROFILING_ENABLE : flags, error);
    if (handle)
        addQueue(handle, habits, addsProfiling ? std::optional(Properties{}) : std::nullopt);
    return handle;
}

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device, const cl_queue_properties* list,
                                           cl_int* error)
{
    Properties asked;
    for (const auto* pair = list; pair && *pair != 0; pair += 2)
        asked.insert(asked.end(), pair, pair + 2);
    auto ours = asked;
    std::size_t at = 0;
    while (at < ours.size() && ours[at] != CL_QUEUE_PROPERTIES)
        at += 2;
    if (at == ours.size())
        ours.insert(ours.end(), {CL_QUEUE_PROPERTIES, 0});
    const auto habits = habitsIfKnown(device);
    const bool addsProfiling =
        !habits.submitsOnFlush && !(ours[at + 1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
    ours[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
    ours.push_back(0);
    if (list)
        asked.push_back(0);

    auto* handle =
        driver.clCreateCommandQueueWithProperties(context, device, addsProfiling ? ours.data() : list, error);
    if (handle)
        addQueue(handle, habits, addsProfiling ? std::optional(asked) : std::nullopt);
    return handle;
}

cl_int getQueueInfo(cl_command_queue handle, cl_command_queue_info name, std::size_t room, void* value,
                    std::size_t* sizeReturn)
{
    const auto asked = session().askedProperties.find(handle);
    if (name == CL_QUEUE_REFERENCE_COUNT)
        session().settle();
    if (asked && name == CL_QUEUE_PROPERTIES_ARRAY
        && driver.clGetCommandQueueInfo(handle, name, 0, nullptr, nullptr) == CL_SUCCESS)
        return answerQuery(asked->data(), asked->size() * sizeof(cl_queue_properties), room, value, sizeReturn);

    const auto result = driver.clGetCommandQueueInfo(handle, name, room, value, sizeReturn);
    if (asked && name == CL_QUEUE_PROPERTIES && value && result == CL_SUCCESS)
        *static_cast<cl_command_queue_properties*>(value) &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
    return result;
}

cl_int setQueueProperty(cl_command_queue handle, cl_command_queue_properties flags, cl_bool enables,
                        cl_command_queue_properties* before)
{
    constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
    const auto queue = session().queues.find(handle);
    if (!queue || queue->timesBatches())
        return driver.clSetCommandQueueProperty(handle, flags, enables, before);
    std::unique_lock order(queue->order);
    queue->keepProfiling();
    order.unlock();
    const auto result = driver.clSetCommandQueueProperty(handle, enables ? flags : flags & ~profiling, enables, before);
    if (result != CL_SUCCESS)
        return result;
    if (before && hidesProfiling(handle))
        *before &= ~profiling;
    if (flags & profiling)
        session().attempt(
            [&] { session().askedProperties.add(handle, enables ? nullptr : std::make_shared<Properties>()); });
    return result;
}

cl_int releaseQueue(cl_command_queue handle)
{
    resumeIfExiting();
    if (const auto queue = session().queues.release(handle)) {
        // Later there would be no queue to put a mark into.
        std::unique_lock order(queue->order);
        queue->beforeCommand(false);
        order.unlock();
        session().settle();
    }
    return driver.clReleaseCommandQueue(handle);
}

template <class... Parameters>
cl_int failWith(cl_int failure, cl_int /*result*/, Parameters... /*parameters*/)
{
    return failure;
}

/// A call that maps gives its error through its last parameter.
template <class... Parameters>
void* failWith(cl_int failure, void* mapped, cl_command_queue queue, cl_mem memory, Parameters... parameters)
{
    if (mapped)
        driver.clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr);
    if (cl_int* error = std::get<sizeof...(Parameters) - 1>(std::tie(parameters...)))
        *error = failure;
    return nullptr;
}

constexpr std::size_t none = SIZE_MAX;

template <std::size_t Size, class... Parameters>
bool isSmallTransfer(Parameters... parameters)
{
    if constexpr (Size == none)
        return false;
    else
        return std::get<Size>(std::tie(parameters...)) <= PacedQueue::mostBytesInSmallTransfer
            && !std::get<const cl_event*>(std::tuple(parameters...));
}

/// Makes a call with an event, whether or not the program has asked for one, and gives that to the pacer.
template <auto Entry, class Result>
Result timed(WrappedQueue& queue, auto arguments)
{
    cl_event made = nullptr;
    auto* wanted = std::exchange(std::get<cl_event*>(arguments), &made);
    const auto result = std::apply(driver.*Entry, arguments);
    if (wanted && made)
        *wanted = made;
    session().attempt([&] { queue.timeOtherWork(queue.stampOfCommand(cl::Event(made, wanted != nullptr))); });
    return result;
}

/// Tells the pacer of a command, and keeps it from landing between the two markers of another thread's cut launch,
/// where it would run beside that. `Blocking` is the place, after the queue, of the parameter that makes a call block:
/// it must not hold the lock then. `Size` is that of the bytes that it moves.
template <auto Entry, std::size_t Blocking, std::size_t Size, class Result, class... Parameters>
Result inTurn(cl_command_queue handle, Parameters... parameters)
{
    resumeIfExiting();
    const auto queue = session().queues.find(handle);
    if (!queue)
        return (driver.*Entry)(handle, parameters...);
    std::unique_lock order(queue->order);
    const bool isOtherWork = queue->beforeCommand(isSmallTransfer<Size>(parameters...));
    if constexpr (Blocking != none) {
        if (std::get<Blocking>(std::tie(parameters...))) {
            queue->beforeFlush();
            ++queue->blockingCalls;
            const auto start = queue->lastBlockingCall = Clock::now();
            order.unlock();
            const auto result = (driver.*Entry)(handle, parameters...);
            --queue->blockingCalls;
            queue->afterWait(start, queue->isInOrder());
            const auto failure = takeFailure(handle);
            return failure == CL_SUCCESS ? result : failWith(failure, result, handle, parameters...);
        }
    }
    if constexpr ((std::is_same_v<Parameters, cl_event*> || ...)) {
        if (isOtherWork && queue->isWatched())
            return timed<Entry, Result>(*queue, std::tuple(handle, parameters...));
    }
    return (driver.*Entry)(handle, parameters...);
}

template <std::size_t Blocking, std::size_t Size, auto... Entries>
void hookInTurn(cl_icd_dispatch& table)
{
    ((table.*Entries = inTurn<Entries, Blocking, Size>), ...);
}

} // namespace

bool hidesProfiling(cl_command_queue queue)
{
    return session().askedProperties.find(queue) != nullptr;
}

void hookQueues(cl_icd_dispatch& table)
{
    table.clCreateCommandQueue = createQueue;
    table.clCreateCommandQueueWithProperties = createQueueWithProperties;
    table.clGetCommandQueueInfo = getQueueInfo;
    table.clSetCommandQueueProperty = setQueueProperty;
    table.clRetainCommandQueue = [](cl_command_queue handle) {
        session().queues.retain(handle);
        return driver.clRetainCommandQueue(handle);
    };
    table.clReleaseCommandQueue = releaseQueue;
    table.clFlush = [](cl_command_queue handle) {
        if (auto* queue = session().queues.borrow(handle))
            queue->beforeFlush();
        return driver.clFlush(handle);
    };
    table.clFinish = [](cl_command_queue handle) {
        resumeIfExiting();
        const auto queue = session().queues.find(handle);
        if (queue)
            queue->beforeFlush();
        const auto start = Clock::now();
        const auto result = driver.clFinish(handle);
        if (queue)
            queue->afterWait(start, true);
        const auto failure = takeFailure(handle);
        return failure != CL_SUCCESS ? failure : result;
    };

    using T = cl_icd_dispatch;
    hookInTurn<0, none, &T::clEnqueueSVMMemcpy, &T::clEnqueueSVMMap>(table);
    hookInTurn<1, 3, &T::clEnqueueReadBuffer, &T::clEnqueueWriteBuffer>(table);
    hookInTurn<1, none, &T::clEnqueueReadBufferRect, &T::clEnqueueWriteBufferRect, &T::clEnqueueReadImage,
               &T::clEnqueueWriteImage, &T::clEnqueueMapBuffer, &T::clEnqueueMapImage>(table);
    hookInTurn<none, 4, &T::clEnqueueCopyBuffer, &T::clEnqueueFillBuffer>(table);
    hookInTurn<none, none, &T::clEnqueueCopyBufferRect, &T::clEnqueueCopyImage, &T::clEnqueueCopyImageToBuffer,
               &T::clEnqueueCopyBufferToImage, &T::clEnqueueFillImage, &T::clEnqueueUnmapMemObject,
               &T::clEnqueueMigrateMemObjects, &T::clEnqueueNativeKernel, &T::clEnqueueSVMFree, &T::clEnqueueSVMMemFill,
               &T::clEnqueueSVMUnmap, &T::clEnqueueMarkerWithWaitList, &T::clEnqueueBarrierWithWaitList,
               &T::clEnqueueWaitForEvents, &T::clEnqueueAcquireGLObjects, &T::clEnqueueReleaseGLObjects>(table);
}

} // namespace leash::layer
