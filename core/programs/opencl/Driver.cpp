#include "core/programs/opencl/Driver.h"

#include "core/base/Time.h"

#include <atomic>
#include <cstring>
#include <thread>

namespace leash::layer {
namespace {

thread_local bool isOurThread = false;
std::atomic<bool> areParked;
std::atomic<int> ourCallsUnderWay;

/// Lasts for as long as one of our threads is in the driver.
class Visit {
public:
    Visit()
    {
        for (ourCallsUnderWay += isOurThread; isOurThread && areParked; ++ourCallsUnderWay) {
            --ourCallsUnderWay;
            areParked.wait(true);
        }
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { ourCallsUnderWay -= isOurThread; }
};

template <auto Entry, class Result, class... Parameters>
Result forward(Parameters... parameters)
{
    const Visit visit;
    return (driver.*Entry)(parameters...);
}

} // namespace

cl_icd_dispatch driver{};

void adoptThisThread()
{
    isOurThread = true;
}

void forgetOurThreads()
{
    ourCallsUnderWay = 0;
}

void parkOurThreads()
{
    areParked = true;
    for (const auto limit = Clock::now() + 2s; ourCallsUnderWay > 0 && Clock::now() < limit;)
        std::this_thread::sleep_for(100us);
}

bool unparkOurThreads()
{
    if (!areParked || !areParked.exchange(false))
        return false;
    areParked.notify_all();
    return true;
}

cl_int answerQuery(const void* answer, std::size_t answerSize, std::size_t room, void* value, std::size_t* sizeReturn)
{
    if (value && room < answerSize)
        return CL_INVALID_VALUE;
    if (value && answerSize > 0)
        std::memcpy(value, answer, answerSize);
    if (sizeReturn)
        *sizeReturn = answerSize;
    return CL_SUCCESS;
}

// opencl.hpp asks for a device's platform and its version whenever it wraps one, and reads the answers unchecked.
extern "C" cl_int clGetDeviceInfo(cl_device_id device, cl_device_info question, std::size_t room, void* value,
                                  std::size_t* size)
{
    const auto result = forward<&cl_icd_dispatch::clGetDeviceInfo, cl_int>(device, question, room, value, size);
    return result == CL_SUCCESS || question != CL_DEVICE_PLATFORM ? result : throw cl::Error(result, "clGetDeviceInfo");
}

extern "C" cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info question, std::size_t room, void* value,
                                    std::size_t* size)
{
    const auto result = forward<&cl_icd_dispatch::clGetPlatformInfo, cl_int>(platform, question, room, value, size);
    return result == CL_SUCCESS || question != CL_PLATFORM_VERSION ? result
                                                                   : throw cl::Error(result, "clGetPlatformInfo");
}

// An indirect function takes its signature from the OpenCL headers. The layer is linked without the loader and may
// leave nothing undefined, so a name that is missing here fails the build.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LEASH_FORWARD(name)                                                                                            \
    extern "C" decltype(&::name) resolve_##name()                                                                      \
    {                                                                                                                  \
        return forward<&cl_icd_dispatch::name>;                                                                        \
    }                                                                                                                  \
    extern "C" decltype(::name) name __attribute__((ifunc("resolve_" #name)));
// NOLINTEND(bugprone-macro-parentheses)

LEASH_FORWARD(clBuildProgram)
LEASH_FORWARD(clCreateBuffer)
LEASH_FORWARD(clCreateCommandQueue)
LEASH_FORWARD(clCreateCommandQueueWithProperties)
LEASH_FORWARD(clCreateContext)
LEASH_FORWARD(clCreateImage)
LEASH_FORWARD(clCreateImage2D)
LEASH_FORWARD(clCreateKernel)
LEASH_FORWARD(clCreateKernelsInProgram)
LEASH_FORWARD(clCreateProgramWithBinary)
LEASH_FORWARD(clCreateProgramWithSource)
LEASH_FORWARD(clCreateUserEvent)
LEASH_FORWARD(clEnqueueFillBuffer)
LEASH_FORWARD(clEnqueueMapBuffer)
LEASH_FORWARD(clEnqueueMarkerWithWaitList)
LEASH_FORWARD(clEnqueueNDRangeKernel)
LEASH_FORWARD(clEnqueueReadBuffer)
LEASH_FORWARD(clEnqueueUnmapMemObject)
LEASH_FORWARD(clFinish)
LEASH_FORWARD(clFlush)
LEASH_FORWARD(clGetCommandQueueInfo)
LEASH_FORWARD(clGetContextInfo)
LEASH_FORWARD(clGetDeviceIDs)
LEASH_FORWARD(clGetEventInfo)
LEASH_FORWARD(clGetEventProfilingInfo)
LEASH_FORWARD(clGetKernelArgInfo)
LEASH_FORWARD(clGetKernelInfo)
LEASH_FORWARD(clGetKernelWorkGroupInfo)
LEASH_FORWARD(clGetMemObjectInfo)
LEASH_FORWARD(clGetPlatformIDs)
LEASH_FORWARD(clGetProgramBuildInfo)
LEASH_FORWARD(clGetProgramInfo)
LEASH_FORWARD(clReleaseCommandQueue)
LEASH_FORWARD(clReleaseContext)
LEASH_FORWARD(clReleaseDevice)
LEASH_FORWARD(clReleaseEvent)
LEASH_FORWARD(clReleaseKernel)
LEASH_FORWARD(clReleaseMemObject)
LEASH_FORWARD(clReleaseProgram)
LEASH_FORWARD(clReleaseSampler)
LEASH_FORWARD(clRetainCommandQueue)
LEASH_FORWARD(clRetainContext)
LEASH_FORWARD(clRetainDevice)
LEASH_FORWARD(clRetainEvent)
LEASH_FORWARD(clRetainKernel)
LEASH_FORWARD(clRetainMemObject)
LEASH_FORWARD(clRetainProgram)
LEASH_FORWARD(clRetainSampler)
LEASH_FORWARD(clSetKernelArg)
LEASH_FORWARD(clSetKernelArgSVMPointer)
LEASH_FORWARD(clSetKernelExecInfo)
LEASH_FORWARD(clSetUserEventStatus)
LEASH_FORWARD(clWaitForEvents)

} // namespace leash::layer
