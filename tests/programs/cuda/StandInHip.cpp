// A stand-in for libamdhip64.so.6 that passes everything on to libcuda.so.1, real or not. It has the real runtime's
// habits: each call overwrites the thread's last error, one launch function calls another through the symbol table, an
// event cannot be queried while its stream is capturing, and it warns at exit of events that are left.

#include "tests/programs/cuda/Kernel.h"

#include <hip/hip_runtime_api.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <set>
#include <unistd.h>
#include <utility>

namespace {

thread_local hipError_t lastError = hipSuccess;
thread_local int currentDevice = 0;

std::mutex mutex;
std::map<hipEvent_t, hipStream_t> streamsOfEvents;
std::map<hipStream_t, int> devicesOfStreams;
std::set<hipStream_t> capturing;
std::atomic<int> liveEvents;
const pid_t loadedBy = getpid();

/// A forked child has its parent's.
[[gnu::destructor]] void warnOfLeaks()
{
    if (liveEvents > 0 && getpid() == loadedBy)
        std::fprintf(stderr, "%d events leaked\n", liveEvents.load());
}

/// Errors have the same numbers in both.
template <class... Arguments>
hipError_t callCuda(const char* name, Arguments... arguments)
{
    static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
    // Exit handlers make calls too, after the thread's own objects have gone.
    thread_local auto& found = *new std::map<const char*, void*>;
    auto*& function = found[name];
    function = function ? function : dlsym(driver, name);
    return lastError = static_cast<hipError_t>(reinterpret_cast<int (*)(Arguments...)>(function)(arguments...));
}

template <class... Arguments>
hipError_t inContext(const char* name, Arguments... arguments)
{
    thread_local const bool hasContext = hipSetDevice(currentDevice) == hipSuccess;
    return hasContext ? callCuda(name, arguments...) : hipErrorNoDevice;
}

} // namespace

hipError_t hipInit(unsigned flags)
{
    return callCuda("cuInit", flags);
}
hipError_t hipGetLastError()
{
    return std::exchange(lastError, hipSuccess);
}
hipError_t hipGetDeviceCount(int* count)
{
    return callCuda("cuDeviceGetCount", count);
}
hipError_t hipDeviceGetName(char* name, int room, hipDevice_t device)
{
    return callCuda("cuDeviceGetName", name, room, device);
}
hipError_t hipDeviceGetPCIBusId(char* name, int room, int device)
{
    return callCuda("cuDeviceGetPCIBusId", name, room, device);
}
hipError_t hipDeviceReset()
{
    return callCuda("cuDevicePrimaryCtxReset_v2", currentDevice);
}

hipError_t hipGetDevice(int* device)
{
    *device = currentDevice;
    return lastError = hipSuccess;
}

hipError_t hipSetDevice(int device)
{
    void* context = nullptr;
    if (hipInit(0) != hipSuccess || callCuda("cuDevicePrimaryCtxRetain", &context, device) != hipSuccess)
        return lastError;
    currentDevice = device;
    return callCuda("cuCtxSetCurrent", context);
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image)
{
    return inContext("cuModuleLoadData", module, image);
}
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name)
{
    return inContext("cuModuleGetFunction", function, module, name);
}
hipError_t hipHostMalloc(void** memory, size_t bytes, unsigned flags)
{
    return inContext("cuMemHostAlloc", memory, bytes, flags);
}
const char* hipKernelNameRef(hipFunction_t /*function*/)
{
    return leash::test::kernelName;
}
const char* hipKernelNameRefByPtr(const void* /*stub*/, hipStream_t /*stream*/)
{
    return leash::test::kernelName;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags)
{
    const auto result = inContext("cuStreamCreate", stream, flags);
    const std::scoped_lock lock(mutex);
    devicesOfStreams[*stream] = currentDevice;
    return result;
}

int hipGetStreamDeviceId(hipStream_t stream)
{
    const std::scoped_lock lock(mutex);
    return devicesOfStreams[stream];
}

hipError_t hipStreamDestroy(hipStream_t stream)
{
    return inContext("cuStreamDestroy_v2", stream);
}
hipError_t hipStreamSynchronize(hipStream_t stream)
{
    return inContext("cuStreamSynchronize", stream);
}
hipError_t hipStreamWaitValue32(hipStream_t stream, void* flag, uint32_t value, unsigned flags, uint32_t /*mask*/)
{
    return inContext("cuStreamWaitValue32_v2", stream, flag, value, flags);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z, unsigned itemsX,
                                 unsigned itemsY, unsigned itemsZ, unsigned sharedBytes, hipStream_t stream,
                                 void** arguments, void** extra)
{
    return inContext("cuLaunchKernel", function, x, y, z, itemsX, itemsY, itemsZ, sharedBytes, stream, arguments,
                     extra);
}

/// Here a kernel's stub is its function.
hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                           hipStream_t stream)
{
    return hipModuleLaunchKernel(static_cast<hipFunction_t>(const_cast<void*>(stub)), grid.x, grid.y, grid.z, block.x,
                                 block.y, block.z, sharedBytes, stream, arguments, nullptr);
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags)
{
    ++liveEvents;
    return inContext("cuEventCreate", event, flags);
}
hipError_t hipEventDestroy(hipEvent_t event)
{
    --liveEvents;
    return inContext("cuEventDestroy_v2", event);
}
hipError_t hipEventElapsedTime(float* time, hipEvent_t start, hipEvent_t end)
{
    return inContext("cuEventElapsedTime", time, start, end);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    const std::scoped_lock lock(mutex);
    streamsOfEvents[event] = stream;
    return inContext("cuEventRecord", event, stream);
}

hipError_t hipEventQuery(hipEvent_t event)
{
    if (const std::scoped_lock lock(mutex); capturing.contains(streamsOfEvents[event]))
        std::abort();
    return inContext("cuEventQuery", event);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status)
{
    return inContext("cuStreamIsCapturing", stream, status);
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode)
{
    return inContext("cuThreadExchangeStreamCaptureMode", mode);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
{
    const std::scoped_lock lock(mutex);
    capturing.insert(stream);
    return inContext("cuStreamBeginCapture_v2", stream, mode);
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph)
{
    const std::scoped_lock lock(mutex);
    capturing.erase(stream);
    return inContext("cuStreamEndCapture", stream, graph);
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count)
{
    return inContext("cuGraphGetNodes", graph, nodes, count);
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* runnable, hipGraph_t graph, unsigned long long flags)
{
    return inContext("cuGraphInstantiateWithFlags", runnable, graph, flags);
}
hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream)
{
    return inContext("cuGraphLaunch", graph, stream);
}
