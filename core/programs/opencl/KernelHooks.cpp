#include "core/programs/opencl/Enqueue.h"
#include "core/programs/opencl/Exit.h"
#include "core/programs/opencl/Hooks.h"
#include "core/programs/opencl/Session.h"
#include "core/programs/opencl/WrappedObjects.h"

namespace leash::layer {
namespace {

/// A kernel keeps its program's record alive, as it does the program, which can be asked of it again.
void addKernel(cl_kernel handle, cl_program programHandle, const Arguments& arguments = {})
{
    session().attempt([&] {
        const auto kernel = std::make_shared<WrappedKernel>();
        kernel->name = cl::Kernel(handle, true).getInfo<CL_KERNEL_FUNCTION_NAME>();
        kernel->argumentCount = cl::Kernel(handle, true).getInfo<CL_KERNEL_NUM_ARGS>();
        kernel->arguments = arguments;
        if (!session().programs.retain(programHandle)) {
            const auto sourceless = std::make_shared<WrappedProgram>();
            sourceless->handle = programHandle;
            cl::Program(programHandle, true).getInfo(CL_PROGRAM_CONTEXT, &sourceless->context);
            session().programs.add(programHandle, sourceless);
        }
        kernel->program = session().programs.find(programHandle);
        if (kernel->program->standIn())
            kernel->standsInFor = cl::Program(programHandle, true);
        session().kernels.add(handle, kernel);
    });
}

cl_int createKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* countReturn)
{
    cl_uint count = 0;
    const auto result =
        driver.clCreateKernelsInProgram(builtFor(program), room, kernels, countReturn ? countReturn : &count);
    for (cl_uint i = 0; result == CL_SUCCESS && kernels && i < std::min(room, countReturn ? *countReturn : count); ++i)
        addKernel(kernels[i], program);
    return result;
}

cl_kernel cloneKernel(cl_kernel handle, cl_int* error)
{
    auto* clone = driver.clCloneKernel(handle, error);
    if (const auto kernel = session().kernels.find(handle); kernel && clone)
        addKernel(clone, kernel->program->handle, kernel->arguments);
    return clone;
}

cl_int releaseKernel(cl_kernel handle)
{
    if (const auto gone = session().kernels.release(handle))
        session().programs.release(gone->program->handle);
    return driver.clReleaseKernel(handle);
}

cl_int getKernelInfo(cl_kernel handle, cl_kernel_info name, std::size_t room, void* value, std::size_t* sizeReturn)
{
    const auto kernel = name == CL_KERNEL_PROGRAM ? session().kernels.find(handle) : nullptr;
    if (kernel && kernel->standsInFor())
        return answerQuery(static_cast<const void*>(&kernel->standsInFor()), sizeof(cl_program), room, value,
                           sizeReturn);
    return driver.clGetKernelInfo(handle, name, room, value, sizeReturn);
}

/// For the calls that set something on a kernel.
template <auto Entry, auto Record, class... Parameters>
cl_int setAndRecord(cl_kernel handle, Parameters... parameters)
{
    const auto result = (driver.*Entry)(handle, parameters...);
    if (auto* kernel = session().kernels.borrow(handle); kernel && result == CL_SUCCESS) {
        (kernel->arguments.*Record)(parameters...);
        kernel->last.hasNewArguments = true;
    }
    return result;
}

/// Functions that are had this way do not go through layers.
void noteExtension(const void* function, const char* name)
{
    const std::string_view text = function && name ? name : "";
    if (text.starts_with("clSetKernelArg"))
        session().missesArguments = true;
    if (text == "clEnqueueCommandBufferKHR")
        session().note("the program can use command buffers, whose launches go past the leash");
}

} // namespace

void hookKernels(cl_icd_dispatch& table)
{
    using Table = cl_icd_dispatch;
    table.clCreateKernel = [](cl_program program, const char* name, cl_int* error) {
        auto* handle = driver.clCreateKernel(builtFor(program), name, error);
        if (handle)
            addKernel(handle, program);
        return handle;
    };
    table.clCreateKernelsInProgram = createKernelsInProgram;
    table.clGetKernelInfo = getKernelInfo;
    table.clCloneKernel = cloneKernel;
    table.clRetainKernel = [](cl_kernel handle) {
        session().kernels.retain(handle);
        return driver.clRetainKernel(handle);
    };
    table.clReleaseKernel = releaseKernel;
    table.clSetKernelArg = setAndRecord<&Table::clSetKernelArg, &Arguments::set>;
    table.clSetKernelArgSVMPointer = setAndRecord<&Table::clSetKernelArgSVMPointer, &Arguments::setSvmPointer>;
    table.clSetKernelExecInfo = setAndRecord<&Table::clSetKernelExecInfo, &Arguments::setExecInfo>;

    table.clEnqueueNDRangeKernel = [](auto... parameters) {
        resumeIfExiting();
        return enqueue({parameters...});
    };
    table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* list,
                             cl_event* event) {
        const std::size_t one = 1;
        resumeIfExiting();
        return enqueue({queue, kernel, 1, nullptr, &one, &one, count, list, event, true});
    };
    table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
        auto* function = driver.clGetExtensionFunctionAddressForPlatform(platform, name);
        noteExtension(function, name);
        return function;
    };
}

} // namespace leash::layer
