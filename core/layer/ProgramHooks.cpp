#include "core/layer/Hooks.h"
#include "core/layer/ProgramBuild.h"
#include "core/layer/Session.h"
#include "core/layer/Wrapped.h"

namespace leash::layer {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

std::shared_ptr<WrappedProgram> addProgram(cl_program handle, cl_context context)
{
    auto program = std::make_shared<WrappedProgram>();
    program->handle = handle;
    program->context = context;
    session().programs.add(handle, program);
    return program;
}

/// Those that are named, or else all of the context's.
std::vector<cl_device_id> devicesOf(cl_context context, cl_uint count, const cl_device_id* named)
{
    std::vector<cl_device_id> devices;
    for (const auto& device : cl::Context(context, true).getInfo<CL_CONTEXT_DEVICES>()) {
        if (!named || std::find(named, named + count, device()) != named + count)
            devices.push_back(device());
    }
    return devices;
}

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
                                   Origin::ofBinary({reinterpret_cast<const char*>(binaries[i]), lengths[i]}));
        });
    }
    return handle;
}

/// Origins are recorded before the driver is called, since its callback may already launch. They are put back if the
/// call was refused, which leaves the last build in force.
cl_int withNewOrigins(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                      const std::map<std::string, std::string>& headers, const std::function<cl_int()>& build)
{
    const auto program = session().programs.find(handle);
    if (!program || !program->source)
        return build();

    std::map<cl_device_id, Origin> earlier;
    session().attempt([&] {
        for (auto* device : devicesOf(program->context, deviceCount, devices)) {
            earlier.emplace(device, program->originOn(device));
            program->setOrigin(device, Origin::unknown("its source could not be read"));
        }
        for (const auto& entry : earlier) {
            const auto site = [&] { return session().siteOf(program->context, entry.first); };
            program->setOrigin(entry.first, Origin::ofSource(site, *program->source, options ? options : "", headers));
        }
    });
    const auto result = reportedBuild(options, build);
    if (result != CL_SUCCESS) {
        session().attempt([&] {
            for (const auto& [device, origin] : earlier)
                program->setOrigin(device, origin);
        });
    }
    return result;
}

cl_int buildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                    BuildCallback callback, void* data)
{
    return withNewOrigins(handle, deviceCount, devices, options, {},
                          [&] { return driver.clBuildProgram(handle, deviceCount, devices, options, callback, data); });
}

cl_int compileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                      cl_uint headerCount, const cl_program* headers, const char** names, BuildCallback callback,
                      void* data)
{
    std::map<std::string, std::string> texts;
    for (cl_uint i = 0; headers && names && i < headerCount; ++i) {
        if (const auto header = session().programs.find(headers[i]); header && header->source && names[i])
            texts.emplace(names[i], *header->source);
    }
    return withNewOrigins(handle, deviceCount, devices, options, texts, [&] {
        return driver.clCompileProgram(handle, deviceCount, devices, options, headerCount, headers, names, callback,
                                       data);
    });
}

cl_program linkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                       cl_uint partCount, const cl_program* parts, BuildCallback callback, void* data, cl_int* error)
{
    auto* handle =
        driver.clLinkProgram(context, deviceCount, devices, options, partCount, parts, callback, data, error);
    if (!handle)
        return nullptr;
    session().attempt([&] {
        const auto program = addProgram(handle, context);
        for (auto* device : devicesOf(context, deviceCount, devices)) {
            std::vector<Origin> origins;
            for (cl_uint i = 0; i < partCount; ++i) {
                const auto part = session().programs.find(parts[i]);
                origins.push_back(part ? part->originOn(device) : Origin::unknown("one of its parts has no source"));
            }
            program->setOrigin(device, Origin::ofLink(origins, options ? options : ""));
        }
    });
    return handle;
}

/// Binaries are handed out as they are, and known again by their bytes.
cl_int getProgramInfo(cl_program handle, cl_program_info name, std::size_t room, void* value, std::size_t* sizeReturn)
{
    const auto result = driver.clGetProgramInfo(handle, name, room, value, sizeReturn);
    const auto program = name == CL_PROGRAM_BINARIES && value ? session().programs.find(handle) : nullptr;
    if (result != CL_SUCCESS || !program)
        return result;
    session().attempt([&] {
        const cl::Program wrapper(handle, true);
        const auto devices = wrapper.getInfo<CL_PROGRAM_DEVICES>();
        const auto sizes = wrapper.getInfo<CL_PROGRAM_BINARY_SIZES>();
        for (std::size_t i = 0; i < std::min({devices.size(), sizes.size(), room / sizeof(char*)}); ++i) {
            if (const auto* binary = static_cast<char**>(value)[i])
                program->originOn(devices[i]()).rememberAs({binary, sizes[i]});
        }
    });
    return result;
}

} // namespace

void hookPrograms(cl_icd_dispatch& table)
{
    table.clCreateProgramWithSource = createWithSource;
    table.clCreateProgramWithBinary = createWithBinary;
    table.clBuildProgram = buildProgram;
    table.clCompileProgram = compileProgram;
    table.clLinkProgram = linkProgram;
    table.clGetProgramInfo = getProgramInfo;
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
