#include "core/programs/opencl/Hooks.h"
#include "core/programs/opencl/Session.h"
#include "core/programs/opencl/WrappedObjects.h"

namespace leash::layer {
namespace {

cl_program createWithSource(cl_context context, cl_uint count, const char** strings, const std::size_t* lengths,
                            cl_int* error)
{
    auto* handle = driver.clCreateProgramWithSource(context, count, strings, lengths, error);
    if (handle) {
        session().attempt([&] {
            std::string source;
            for (cl_uint i = 0; i < count; ++i)
                source += lengths && lengths[i] > 0 ? std::string_view(strings[i], lengths[i]) : strings[i];
            // Many programs count the terminator. Drivers differ over one in the middle.
            source.erase(source.find_last_not_of('\0') + 1);
            const auto program = addProgram(handle, context);
            if (source.find('\0') == std::string::npos)
                program->source = std::move(source);
        });
    }
    return handle;
}

cl_program createWithBinary(cl_context context, cl_uint count, const cl_device_id* devices, const std::size_t* lengths,
                            const unsigned char** binaries, cl_int* statuses, cl_int* error)
{
    auto* handle = driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, error);
    if (handle) {
        session().attempt([&] {
            const auto program = addProgram(handle, context);
            for (cl_uint i = 0; i < count; ++i)
                program->setOrigin(devices[i],
                                   ProgramOrigin::ofBinary({reinterpret_cast<const char*>(binaries[i]), lengths[i]}));
        });
    }
    return handle;
}

/// Binaries are handed out as they are, and known again by their bytes.
cl_int getProgramInfo(cl_program handle, cl_program_info name, std::size_t room, void* value, std::size_t* sizeReturn)
{
    const bool isOfSource = name == CL_PROGRAM_SOURCE || name == CL_PROGRAM_REFERENCE_COUNT;
    const auto result = driver.clGetProgramInfo(isOfSource ? handle : builtFor(handle), name, room, value, sizeReturn);
    const auto program = name == CL_PROGRAM_BINARIES && value ? session().programs.find(handle) : nullptr;
    if (result != CL_SUCCESS || !program)
        return result;
    session().attempt([&] {
        const cl::Program wrapper(program->built(), true);
        const auto devices = wrapper.getInfo<CL_PROGRAM_DEVICES>();
        const auto sizes = wrapper.getInfo<CL_PROGRAM_BINARY_SIZES>();
        for (std::size_t i = 0; i < std::min({devices.size(), sizes.size(), room / sizeof(char*)}); ++i) {
            if (const auto* binary = static_cast<char**>(value)[i])
                program->originOn(devices[i]()).rememberAs({binary, sizes[i]});
        }
    });
    return result;
}

cl_int getDeviceInfo(cl_device_id device, cl_device_info name, std::size_t room, void* value, std::size_t* sizeReturn)
{
    std::size_t size = 0;
    if (name != CL_DRIVER_VERSION || driver.clGetDeviceInfo(device, name, 0, nullptr, &size) != CL_SUCCESS)
        return driver.clGetDeviceInfo(device, name, room, value, sizeReturn);
    std::string version(size, '\0');
    driver.clGetDeviceInfo(device, name, size, version.data(), nullptr);
    version.erase(version.find_last_not_of('\0') + 1);
    // A program whose buffer is only just large enough must not fail for the mark's sake.
    if (const auto marked = version + session().layerSettings().driverMark; !value || room > marked.size())
        version = marked;
    return answerQuery(version.c_str(), version.size() + 1, room, value, sizeReturn);
}

} // namespace

std::shared_ptr<WrappedProgram> addProgram(cl_program handle, cl_context context)
{
    auto program = std::make_shared<WrappedProgram>();
    program->handle = handle;
    program->context = context;
    session().programs.add(handle, program);
    return program;
}

cl_program builtFor(cl_program handle)
{
    const auto program = session().programs.find(handle);
    return program ? program->built() : handle;
}

void hookPrograms(cl_icd_dispatch& table)
{
    table.clCreateProgramWithSource = createWithSource;
    table.clCreateProgramWithBinary = createWithBinary;
    table.clGetProgramInfo = getProgramInfo;
    table.clGetDeviceInfo = getDeviceInfo;
    table.clRetainProgram = [](cl_program handle) {
        session().programs.retain(handle);
        return driver.clRetainProgram(handle);
    };
    table.clReleaseProgram = [](cl_program handle) {
        session().programs.release(handle);
        return driver.clReleaseProgram(handle);
    };
}

} // namespace leash::layer
