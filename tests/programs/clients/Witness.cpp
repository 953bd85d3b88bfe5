// libwitness.so: a loader layer for next to the driver, which shares no code with the product. It appends the start and
// end of every kernel that really runs to $WITNESS_LOG, in nanoseconds of the device's clock.

#include <CL/cl_layer.h>

#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <vector>

namespace {

cl_icd_dispatch below{};
cl_icd_dispatch table{};
int logFile = -1;

cl_command_queue createQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int* error)
{
    return below.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, error);
}

cl_command_queue createQueueWith(cl_context context, cl_device_id device, const cl_queue_properties* given,
                                 cl_int* error)
{
    std::vector<cl_queue_properties> list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    for (; given && *given != 0; given += 2) {
        if (*given == CL_QUEUE_PROPERTIES)
            list[1] |= given[1];
        else
            list.insert(list.end(), given, given + 2);
    }
    list.push_back(0);
    return below.clCreateCommandQueueWithProperties(context, device, list.data(), error);
}

/// The event is never released, since PoCL 3.1 still uses it after this.
void record(cl_event event, cl_int /*status*/, void* /*data*/)
{
    cl_ulong start = 0;
    cl_ulong end = 0;
    below.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
    below.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    dprintf(logFile, "%lu %lu\n", start, end);
}

cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
               const size_t* local, cl_uint waitCount, const cl_event* waits, cl_event* wanted)
{
    cl_event event = nullptr;
    const auto result =
        below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waitCount, waits, &event);
    if (result != CL_SUCCESS)
        return result;
    if (wanted)
        below.clRetainEvent(*wanted = event);
    return below.clSetEventCallback(event, CL_COMPLETE, record, nullptr);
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
    const char* path = std::getenv("WITNESS_LOG");
    logFile = open(path ? path : "/dev/null", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    below = *next;
    table.clCreateCommandQueue = createQueue;
    table.clCreateCommandQueueWithProperties = createQueueWith;
    table.clEnqueueNDRangeKernel = enqueue;
    *entriesReturn = entries;
    *tableReturn = &table;
    return CL_SUCCESS;
}
