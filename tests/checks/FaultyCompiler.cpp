// An OpenCL loader layer whose compiler fails for real. Name the library in OPENCL_LAYERS, and set:
//   OPENCL_FAULT          crash, abort, hang, or memory: take ever more of it
//   OPENCL_FAULT_AT       build, by default, or launch: at clEnqueueNDRangeKernel, where many drivers compile
//   OPENCL_FAULT_IF       only if the source or the options contain this; twins contain "leash_"
//                         (at a launch, "launch:KERNEL" counts as an option)
//   OPENCL_FAULT_UNLESS   not if the source or the options contain this
// The names begin with OPENCL_ because only such variables reach a job's worker.

#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace {

cl_icd_dispatch next;
cl_icd_dispatch own;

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

void failIfAsked(const std::string& moment, cl_program program, const std::string& options)
{
    const auto fault = setting("OPENCL_FAULT");
    if (fault.empty() || setting("OPENCL_FAULT_AT", "build") != moment)
        return;
    const auto text =
        options + textOf([&](auto... rest) { next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, rest...); });
    const auto cure = setting("OPENCL_FAULT_UNLESS");
    if (text.find(setting("OPENCL_FAULT_IF")) == std::string::npos
        || (!cure.empty() && text.find(cure) != std::string::npos))
        return;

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
    failIfAsked("launch", program, options + " launch:" + name);
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waitCount, waitList, event);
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
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
