#include "core/programs/opencl/CutLaunch.h"
#include "core/programs/opencl/Exit.h"
#include "core/programs/opencl/Hooks.h"
#include "core/programs/opencl/LaunchFailures.h"
#include "core/programs/opencl/Session.h"

#include <span>

namespace leash::layer {
namespace {

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

cl_int getEventInfo(cl_event event, cl_event_info name, std::size_t room, void* value, std::size_t* sizeReturn)
{
    resumeIfExiting();
    if (name == CL_EVENT_REFERENCE_COUNT)
        session().settle();
    const auto result = driver.clGetEventInfo(event, name, room, value, sizeReturn);
    if (result != CL_SUCCESS || !value)
        return result;
    const auto cut = session().cutEvents.find(event);
    if (cut && name == CL_EVENT_COMMAND_TYPE)
        *static_cast<cl_command_type*>(value) = cut->type;
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) {
        auto& status = *static_cast<cl_int*>(value);
        if (status == CL_COMPLETE)
            status = takeFailure(event);
        else if (cut && cut->hasStarted)
            status = std::min(status, CL_RUNNING);
    }
    return result;
}

std::shared_ptr<WrappedQueue> soleQueueOf(std::span<const cl_event> events)
{
    auto* first = events.empty() ? nullptr : queueOf(events.front());
    const auto isOfFirst = [&](cl_event event) { return queueOf(event) == first; };
    return first && std::ranges::all_of(events.subspan(1), isOfFirst) ? session().queues.find(first) : nullptr;
}

cl_int waitForEvents(cl_uint count, const cl_event* events)
{
    resumeIfExiting();
    for (auto* event : std::span(events, events ? count : 0)) {
        if (const auto queue = session().queues.find(queueOf(event)))
            queue->beforeFlush();
    }
    const auto start = Clock::now();
    const auto result = driver.clWaitForEvents(count, events);
    if (const auto queue = result == CL_SUCCESS ? soleQueueOf({events, count}) : nullptr)
        queue->afterWait(start, false);
    const auto hasFailure = [](cl_event event) { return takeFailure(event) != CL_SUCCESS; };
    return result == CL_SUCCESS && std::any_of(events, events + count, hasFailure)
        ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        : result;
}

cl_int getProfilingInfo(cl_event event, cl_profiling_info name, std::size_t room, void* value, std::size_t* sizeReturn)
{
    if (auto* queue = queueOf(event); queue && hidesProfiling(queue))
        return CL_PROFILING_INFO_NOT_AVAILABLE;

    const auto result = driver.clGetEventProfilingInfo(event, name, room, value, sizeReturn);
    const auto cut = result == CL_SUCCESS && value ? session().cutEvents.find(event) : nullptr;
    if (!cut || cut->end == 0)
        return result;
    *static_cast<cl_ulong*>(value) = name == CL_PROFILING_COMMAND_QUEUED ? cut->queued
        : name == CL_PROFILING_COMMAND_SUBMIT                            ? cut->submitted
        : name == CL_PROFILING_COMMAND_START                             ? cut->start
                                                                         : cut->end;
    return result;
}

/// A callback may ask about its event after the program has released it, so it holds on to our record.
cl_int setEventCallback(cl_event event, cl_int status, EventCallback callback, void* data)
{
    if (!callback)
        return driver.clSetEventCallback(event, status, callback, data);

    session().cutEvents.retain(event);
    using Theirs = std::pair<EventCallback, void*>;
    const auto ours = [](cl_event fired, cl_int reached, void* pointer) {
        const std::unique_ptr<Theirs> theirs(static_cast<Theirs*>(pointer));
        const bool wasInCallback = std::exchange(Session::isInCallback, true);
        theirs->first(fired, reached == CL_COMPLETE ? takeFailure(fired) : reached, theirs->second);
        Session::isInCallback = wasInCallback;
        session().cutEvents.release(fired);
    };
    auto* theirs = new Theirs(callback, data);
    const auto result = driver.clSetEventCallback(event, status, ours, theirs);
    if (result != CL_SUCCESS) {
        delete theirs;
        session().cutEvents.release(event);
    }
    return result;
}

} // namespace

void hookEvents(cl_icd_dispatch& table)
{
    table.clGetEventInfo = getEventInfo;
    table.clGetEventProfilingInfo = getProfilingInfo;
    table.clSetEventCallback = setEventCallback;
    table.clRetainEvent = [](cl_event event) {
        session().cutEvents.retain(event);
        session().openUserEvents.retain(event);
        return driver.clRetainEvent(event);
    };
    table.clReleaseEvent = [](cl_event event) {
        session().cutEvents.release(event);
        session().openUserEvents.release(event);
        return driver.clReleaseEvent(event);
    };
    table.clWaitForEvents = waitForEvents;
    table.clCreateUserEvent = [](cl_context context, cl_int* error) {
        auto* event = driver.clCreateUserEvent(context, error);
        if (event)
            session().attempt([&] { session().openUserEvents.add(event, nullptr); });
        return event;
    };
    table.clSetUserEventStatus = [](cl_event event, cl_int status) {
        // First, since its callbacks may release it, and another may then be given its handle.
        if (status <= CL_COMPLETE)
            session().openUserEvents.remove(event);
        return driver.clSetUserEventStatus(event, status);
    };
}

} // namespace leash::layer
