// libhabits.so: a loader layer that gives PoCL the habits of other drivers. OPENCL_HABITS lists some of:
//   two-clocks        ROCm: a command's start and end are on a clock that is an hour ahead of its other times
//   locked-reads      ROCm: a small read waits under its queue's lock, which an event's first status query takes too
//   no-overlap        older ROCm, and Rusticl: the device idles between two kernels of a queue with profiling
//   rocm-limits       ROCm's rules for options, for the largest group, and for the local size of a kernel with images
//   blocking-queries  Rusticl: nothing runs until a flush, and with profiling a status query waits for a running kernel
//   switch            NVIDIA: profiling can be switched between commands. Each switch is printed on standard error, and
//                     the layers are taken out of the environment, so that this one passes for the driver
// It complains on standard error if a query waits on a thread of the program's. The platform takes the driver's name.

#include <CL/cl_layer.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <sys/prctl.h>
#include <tuple>
#include <unistd.h>
#include <utility>

namespace {

cl_icd_dispatch below;
cl_icd_dispatch table;

bool has(const char* habit)
{
    const char* habits = std::getenv("OPENCL_HABITS");
    return habits && std::strstr(habits, habit);
}

struct Queue {
    std::mutex lock; // the driver's own
    std::mutex gateMutex;
    cl_event gate = nullptr; // behind which commands wait for a flush
    std::atomic<bool> isSwitchedOff = false;
};

/// Never destroyed, since other threads call us while the program exits.
struct Records {
    std::mutex mutex;
    std::map<cl_command_queue, Queue> queues;
    std::set<cl_event> asked;
    std::map<cl_event, bool> isUntimed;
};
Records& records = *new Records;

Queue& recordOf(cl_command_queue queue)
{
    const std::scoped_lock lock(records.mutex);
    return records.queues[queue];
}

template <class T>
T ask(auto call, auto object, cl_uint question)
{
    T value{};
    call(object, question, sizeof(T), static_cast<void*>(&value), nullptr); // NOLINT(bugprone-sizeof-expression)
    return value;
}

bool isProfiled(cl_command_queue queue)
{
    return ask<cl_command_queue_properties>(below.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES)
        & CL_QUEUE_PROFILING_ENABLE;
}

cl_command_queue queueOf(cl_event event)
{
    return ask<cl_command_queue>(below.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
}

cl_int flush(cl_command_queue handle)
{
    auto& queue = recordOf(handle);
    std::unique_lock lock(queue.gateMutex);
    auto* gate = std::exchange(queue.gate, nullptr);
    lock.unlock();
    if (gate)
        below.clSetUserEventStatus(gate, CL_COMPLETE);
    return below.clFlush(handle);
}

/// Returns the driver's lock, if it has one.
std::unique_lock<std::mutex> beforeCommand(cl_command_queue handle)
{
    auto& queue = recordOf(handle);
    if (const std::scoped_lock lock(queue.gateMutex); has("blocking-queries") && !queue.gate) {
        queue.gate =
            below.clCreateUserEvent(ask<cl_context>(below.clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT), nullptr);
        below.clEnqueueBarrierWithWaitList(handle, 1, &queue.gate, nullptr);
    }
    return has("locked-reads") ? std::unique_lock(queue.lock) : std::unique_lock<std::mutex>();
}

cl_int switchProfiling(cl_command_queue queue, cl_command_queue_properties flags, cl_bool enables,
                       cl_command_queue_properties* /*before*/)
{
    if (flags & CL_QUEUE_PROFILING_ENABLE) {
        recordOf(queue).isSwitchedOff = !enables;
        std::fputs(enables ? "profiling on\n" : "profiling off\n", stderr);
    }
    return CL_SUCCESS;
}

/// Passes on the result of a command that has been enqueued.
cl_int noteCommand(cl_int result, cl_command_queue queue, const cl_event* event)
{
    const bool isUntimed = recordOf(queue).isSwitchedOff;
    if (const std::scoped_lock lock(records.mutex); result == CL_SUCCESS && event)
        records.isUntimed[*event] = isUntimed;
    return result;
}

cl_int mark(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event)
{
    const auto lock = beforeCommand(queue);
    return noteCommand(below.clEnqueueMarkerWithWaitList(queue, count, waits, event), queue, event);
}

cl_int readBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes, void* to,
                  cl_uint count, const cl_event* waits, cl_event* event)
{
    auto lock = beforeCommand(queue);
    const bool waitsLocked = lock && bytes <= 4096;
    if (lock && !waitsLocked)
        lock.unlock();
    if (blocks)
        flush(queue);
    return noteCommand(
        below.clEnqueueReadBuffer(queue, buffer, blocks || waitsLocked, offset, bytes, to, count, waits, event), queue,
        event);
}

/// Any other call that blocks flushes first.
template <auto Entry, class Result, class... Rest>
Result flushing(cl_command_queue queue, Rest... rest)
{
    flush(queue);
    return (below.*Entry)(queue, rest...);
}

/// The side of the groups that ROCm gives a kernel with images; else zero.
size_t sideFor(cl_kernel kernel)
{
    size_t side = 0;
    for (cl_uint index = 0; index < ask<cl_uint>(below.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS); ++index) {
        cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
        below.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, nullptr);
        if (access != CL_KERNEL_ARG_ACCESS_NONE)
            side = access == CL_KERNEL_ARG_ACCESS_READ_ONLY && side != 8 ? 16 : 8;
    }
    return side;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint count, const cl_event* waits, cl_event* event)
{
    const auto lock = beforeCommand(queue);
    if (has("no-overlap") && isProfiled(queue))
        below.clEnqueueNativeKernel(
            queue, [](void*) { usleep(300); }, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr);
    const bool isFree = has("rocm-limits") && !local && dimensions == 2 && global[0] % 16 == 0 && global[1] % 16 == 0;
    const size_t side = isFree ? sideFor(kernel) : 0;
    const std::array square{side, side};
    return noteCommand(below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                    side ? square.data() : local, count, waits, event),
                       queue, event);
}

void noteBlockedQuery()
{
    std::array<char, 16> thread{};
    prctl(PR_GET_NAME, thread.data());
    if (std::string_view(thread.data()) != "dispatcher" && std::string_view(thread.data()) != "held launches")
        std::fputs("habits: a status query has blocked the program\n", stderr);
}

cl_int getEventInfo(cl_event event, cl_event_info question, size_t room, void* value, size_t* size)
{
    auto* queue = question == CL_EVENT_COMMAND_EXECUTION_STATUS ? queueOf(event) : nullptr;
    const auto status = queue ? ask<cl_int>(below.clGetEventInfo, event, question) : CL_COMPLETE;
    if (status > CL_COMPLETE && has("locked-reads")) {
        std::unique_lock lock(records.mutex);
        const bool isFirst = records.asked.insert(event).second;
        lock.unlock();
        if (isFirst) {
            // So that its handle is not used again.
            below.clRetainEvent(event);
            beforeCommand(queue);
        }
    }
    if (status == CL_RUNNING && has("blocking-queries") && isProfiled(queue)) {
        // The program itself polls its reads, on queues to which the witness has added profiling.
        if (ask<cl_command_type>(below.clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) != CL_COMMAND_READ_BUFFER)
            noteBlockedQuery();
        below.clWaitForEvents(1, &event);
    }
    return below.clGetEventInfo(event, question, room, value, size);
}

cl_int waitForEvents(cl_uint count, const cl_event* events)
{
    for (cl_uint i = 0; events && i < count; ++i) {
        if (auto* queue = queueOf(events[i]))
            flush(queue);
    }
    return below.clWaitForEvents(count, events);
}

cl_int getProfilingInfo(cl_event event, cl_profiling_info question, size_t room, void* value, size_t* size)
{
    if (const std::scoped_lock lock(records.mutex); records.isUntimed[event])
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    const auto result = below.clGetEventProfilingInfo(event, question, room, value, size);
    if (result == CL_SUCCESS && value && has("two-clocks") && question >= CL_PROFILING_COMMAND_START)
        *static_cast<cl_ulong*>(value) += 3'600'000'000'000;
    return result;
}

cl_int getPlatformInfo(cl_platform_id platform, cl_platform_info question, size_t room, void* value, size_t* size)
{
    if (question != CL_PLATFORM_NAME)
        return below.clGetPlatformInfo(platform, question, room, value, size);
    const char* name = has("switch") ? "NVIDIA CUDA"
        : has("blocking-queries")    ? "rusticl"
                                     : "AMD Accelerated Parallel Processing";
    if (size)
        *size = std::strlen(name) + 1;
    if (value)
        std::snprintf(static_cast<char*>(value), room, "%s", name);
    return CL_SUCCESS;
}

cl_int getDeviceInfo(cl_device_id device, cl_device_info question, size_t room, void* value, size_t* size)
{
    const auto result = below.clGetDeviceInfo(device, question, room, value, size);
    if (result == CL_SUCCESS && value && has("rocm-limits") && question == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        *static_cast<size_t*>(value) = 256;
    return result;
}

/// A quote may only enclose the whole operand of an option.
bool wouldRocmTake(const std::string& options)
{
    for (auto quote = options.find('"'); quote != std::string::npos;
         quote = options.find('"', options.find('"', quote + 1) + 1)) {
        if (!options.substr(0, quote).ends_with("-D ") && !options.substr(0, quote).ends_with("-I "))
            return false;
    }
    return true;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
             void (*notify)(cl_program, void*), void* data)
{
    const std::string options = given ? given : "";
    if (!wouldRocmTake(options))
        return CL_INVALID_BUILD_OPTIONS;
    return below.clBuildProgram(program, count, devices, (options + " -cl-kernel-arg-info").c_str(), notify, data);
}

} // namespace

cl_int clGetLayerInfo(cl_layer_info name, size_t /*room*/, void* value, size_t* sizeReturn)
{
    if (name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    if (value)
        *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
    if (sizeReturn)
        *sizeReturn = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* entriesReturn,
                   const cl_icd_dispatch** tableReturn)
{
    using T = cl_icd_dispatch;
    below = *next;
    table.clGetPlatformInfo = getPlatformInfo;
    table.clGetDeviceInfo = getDeviceInfo;
    table.clEnqueueNDRangeKernel = launch;
    table.clEnqueueMarkerWithWaitList = mark;
    table.clEnqueueReadBuffer = readBuffer;
    table.clEnqueueWriteBuffer = flushing<&T::clEnqueueWriteBuffer>;
    table.clEnqueueMapBuffer = flushing<&T::clEnqueueMapBuffer>;
    table.clFinish = flushing<&T::clFinish>;
    table.clReleaseCommandQueue = flushing<&T::clReleaseCommandQueue>;
    table.clFlush = flush;
    table.clWaitForEvents = waitForEvents;
    table.clGetEventInfo = getEventInfo;
    table.clGetEventProfilingInfo = getProfilingInfo;
    if (has("rocm-limits"))
        table.clBuildProgram = build;
    if (has("switch")) {
        table.clSetCommandQueueProperty = switchProfiling;
        unsetenv("OPENCL_LAYERS");
    }
    *entriesReturn = entries;
    *tableReturn = &table;
    return CL_SUCCESS;
}
