// An OpenCL loader layer whose compiler, or any other call, fails for real. Name the library in OPENCL_LAYERS, and set:
//   OPENCL_FAULT          crash, abort, hang, or memory: take ever more of it
//                         at a launch also unloadable: it is taken, but does not run, and its event fails
//   OPENCL_FAULT_AT       build, by default, or launch: at clEnqueueNDRangeKernel, where many drivers compile
//   OPENCL_FAULT_IF       only if the source or the options contain this; twins contain "leash_"
//                         (at a launch, "launch:KERNEL" counts as an option)
//   OPENCL_FAULT_UNLESS   not if the source or the options contain this
// or, for any call:
//   OPENCL_FAULT          also error: the call fails; or lost: so do all later ones but those about the hardware
//   OPENCL_FAULT_AT       the call's name
//   OPENCL_FAULT_AFTER    how many such calls of a process go well first
//   OPENCL_FAULT_LOG      a file that gets the line "struck" when the fault comes, or if no call is named, every call
// The names begin with OPENCL_ because only such variables reach a job's worker.

#include <CL/cl_layer.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <string>
#include <sys/mman.h>
#include <sys/resource.h>
#include <tuple>
#include <unistd.h>

namespace {

cl_icd_dispatch next;
cl_icd_dispatch own;
std::atomic<bool> isLost;

std::string setting(const char* name, const char* otherwise = "")
{
    const char* value = std::getenv(name);
    return value ? value : otherwise;
}

template <class Ask>
std::string textOf(const Ask& ask)
{
    std::size_t size = 0;
    ask(0, nullptr, &size);
    std::string text(size, '\0');
    ask(size, text.data(), nullptr);
    return text;
}

void eatMemory()
{
    // Twice the limit that is being tested, so that a test of a broken limit leaves the computer standing.
    constexpr std::size_t bite = 64 << 20;
    const auto most = std::min<std::size_t>(sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE), 8UL << 30);
    for (std::size_t eaten = 0; eaten < most; eaten += bite) {
        void* block = mmap(nullptr, bite, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED)
            std::abort();
        madvise(block, bite, MADV_HUGEPAGE);
        madvise(block, bite, MADV_POPULATE_WRITE);
    }
}

[[noreturn]] void strike(const std::string& fault)
{
    constexpr rlimit noCore{0, 0};
    setrlimit(RLIMIT_CORE, &noCore);
    if (fault == "abort")
        std::abort();
    if (fault == "crash")
        *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 0;
    if (fault == "memory")
        eatMemory();
    for (;;)
        pause();
}

/// Whether the kernel is unloadable, if it returns at all.
bool failIfAsked(const std::string& moment, cl_program program, const std::string& options)
{
    const auto fault = setting("OPENCL_FAULT");
    if (fault.empty() || setting("OPENCL_FAULT_AT", "build") != moment)
        return false;
    const auto text =
        options + textOf([&](auto... rest) { next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, rest...); });
    const auto cure = setting("OPENCL_FAULT_UNLESS");
    if (text.find(setting("OPENCL_FAULT_IF")) == std::string::npos
        || (!cure.empty() && text.find(cure) != std::string::npos))
        return false;
    if (fault != "unloadable")
        strike(fault);
    return true;
}

cl_event failedEventIn(cl_command_queue queue)
{
    cl_context context = nullptr;
    next.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), static_cast<void*>(&context), nullptr);
    auto* event = next.clCreateUserEvent(context, nullptr);
    next.clSetUserEventStatus(event, -1);
    return event;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data)
{
    failIfAsked("build", program, options ? options : "");
    return next.clBuildProgram(program, count, devices, options, notify, data);
}

cl_int compile(cl_program program, cl_uint count, const cl_device_id* devices, const char* options, cl_uint headerCount,
               const cl_program* headers, const char** names, void (*notify)(cl_program, void*), void* data)
{
    failIfAsked("build", program, options ? options : "");
    return next.clCompileProgram(program, count, devices, options, headerCount, headers, names, notify, data);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint waitCount, const cl_event* waitList, cl_event* event)
{
    cl_program program = nullptr;
    cl_device_id device = nullptr;
    next.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void*>(&program), nullptr);
    next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&device), nullptr);
    const auto name = textOf([&](auto... rest) { next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, rest...); });
    const auto options =
        textOf([&](auto... rest) { next.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, rest...); });
    if (!failIfAsked("launch", program, options + " launch:" + name))
        return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waitCount, waitList,
                                           event);
    if (event)
        *event = failedEventIn(queue);
    return CL_SUCCESS;
}

void addToLog(const std::string& word)
{
    const auto line = word + '\n';
    const int file = open(setting("OPENCL_FAULT_LOG").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    std::ignore = write(file, line.data(), line.size());
    close(file);
}

/// Whether this call returns an error, if it returns at all.
bool fails(const char* name)
{
    static std::atomic<long> calls;
    const auto wanted = setting("OPENCL_FAULT_AT");
    if (wanted.empty())
        addToLog(name);
    if (wanted != name || calls++ != std::stol(setting("OPENCL_FAULT_AFTER", "0")))
        return isLost && !std::strstr(name, "Platform") && !std::strstr(name, "Device");
    addToLog("struck");
    const auto fault = setting("OPENCL_FAULT");
    isLost = fault == "lost";
    if (fault != "error" && fault != "lost")
        strike(fault);
    return true;
}

template <auto Member, class Result, class... Arguments>
void intercept(const char* name, Result (*cl_icd_dispatch::* /*signature*/)(Arguments...))
{
    static const char* const call = name;
    own.*Member = [](Arguments... arguments) -> Result {
        if (!fails(call))
            return (next.*Member)(arguments...);
        if constexpr (std::is_pointer_v<Result>) {
            if (cl_int* error = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)))
                *error = CL_OUT_OF_RESOURCES;
            return nullptr;
        } else {
            return CL_OUT_OF_RESOURCES;
        }
    };
}

void interceptCalls()
{
#define INTERCEPT(name) intercept<&cl_icd_dispatch::name>(#name, &cl_icd_dispatch::name)
    INTERCEPT(clGetPlatformIDs);
    INTERCEPT(clGetPlatformInfo);
    INTERCEPT(clGetDeviceIDs);
    INTERCEPT(clGetDeviceInfo);
    INTERCEPT(clCreateContext);
    INTERCEPT(clGetContextInfo);
    INTERCEPT(clRetainContext);
    INTERCEPT(clReleaseContext);
    INTERCEPT(clCreateCommandQueue);
    INTERCEPT(clCreateCommandQueueWithProperties);
    INTERCEPT(clGetCommandQueueInfo);
    INTERCEPT(clRetainCommandQueue);
    INTERCEPT(clReleaseCommandQueue);
    INTERCEPT(clCreateBuffer);
    INTERCEPT(clGetMemObjectInfo);
    INTERCEPT(clRetainMemObject);
    INTERCEPT(clReleaseMemObject);
    INTERCEPT(clCreateProgramWithSource);
    INTERCEPT(clCreateProgramWithBinary);
    INTERCEPT(clBuildProgram);
    INTERCEPT(clGetProgramInfo);
    INTERCEPT(clGetProgramBuildInfo);
    INTERCEPT(clRetainProgram);
    INTERCEPT(clReleaseProgram);
    INTERCEPT(clCreateKernel);
    INTERCEPT(clSetKernelArg);
    INTERCEPT(clGetKernelInfo);
    INTERCEPT(clGetKernelArgInfo);
    INTERCEPT(clGetKernelWorkGroupInfo);
    INTERCEPT(clRetainKernel);
    INTERCEPT(clReleaseKernel);
    INTERCEPT(clEnqueueNDRangeKernel);
    INTERCEPT(clEnqueueReadBuffer);
    INTERCEPT(clEnqueueWriteBuffer);
    INTERCEPT(clEnqueueFillBuffer);
    INTERCEPT(clEnqueueCopyBuffer);
    INTERCEPT(clEnqueueMapBuffer);
    INTERCEPT(clEnqueueUnmapMemObject);
    INTERCEPT(clEnqueueMarkerWithWaitList);
    INTERCEPT(clEnqueueBarrierWithWaitList);
    INTERCEPT(clFlush);
    INTERCEPT(clFinish);
    INTERCEPT(clWaitForEvents);
    INTERCEPT(clCreateUserEvent);
    INTERCEPT(clGetEventInfo);
    INTERCEPT(clGetEventProfilingInfo);
    INTERCEPT(clRetainEvent);
    INTERCEPT(clReleaseEvent);
#undef INTERCEPT
    // A driver that has lost its device leaves nobody waiting, but the one under us has not.
    own.clSetUserEventStatus = [](cl_event event, cl_int status) {
        const bool isRefused = fails("clSetUserEventStatus");
        const auto result = !isRefused || isLost ? next.clSetUserEventStatus(event, status) : CL_SUCCESS;
        return isRefused ? CL_OUT_OF_RESOURCES : result;
    };
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader's header has named the parameters.
cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret)
{
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        std::memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret)
{
    *num_entries_ret = std::min<cl_uint>(num_entries, sizeof next / sizeof(void*));
    std::memcpy(&next, target_dispatch, *num_entries_ret * sizeof(void*));
    own.clBuildProgram = build;
    own.clCompileProgram = compile;
    own.clEnqueueNDRangeKernel = launch;
    if (!setting("OPENCL_FAULT_LOG").empty())
        interceptCalls();
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
