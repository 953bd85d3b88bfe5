#include "core/base/Text.h"
#include "core/kernel/BuildOptions.h"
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

/// A call of clBuildProgram or clCompileProgram.
struct BuildCall {
    cl_program handle = nullptr;
    cl_uint deviceCount = 0;
    const cl_device_id* devices = nullptr;
    const char* options = nullptr;
    BuildCallback callback = nullptr;
    void* data = nullptr;
    std::map<std::string, std::string> headers;
    cl_int failure = CL_BUILD_PROGRAM_FAILURE;

    /// Makes the call for this program, or for a stand-in.
    std::function<cl_int(cl_program, const char* options, BuildCallback)> send;
};

/// Under --guard-builds, gives the program a stand-in or a refusal if the compiler cannot be trusted with its source.
/// Returns the call's result if so.
std::optional<cl_int> rescue(WrappedProgram& program, const std::vector<cl_device_id>& devices, const BuildCall& call)
{
    for (auto* device : devices) {
        const auto site = session().siteOf(program.context, device);
        const auto origin = program.originOn(device);
        const auto found = guardBuild(
            *site,
            origin.unknownBecause ? Origin::Unit{program.source.value(), splitWords(call.options ? call.options : "")}
                                  : origin.asOneUnit(*site));
        if (!found)
            continue;
        program.rescueLog = found->log;
        if (!found->variant)
            return call.failure;
        const auto& [step, source, options] = *found->variant;
        for (auto* each : devices)
            program.setOrigin(each, origin.unknownBecause ? origin : Origin{{{source, options}}});
        program.standIn = cl::Program(site->device().context, source);
        const auto line = optionLine(options);
        return reportedBuild(line.c_str(), [&] { return call.send(program.standIn(), line.c_str(), nullptr); });
    }
    return std::nullopt;
}

/// Origins are recorded before the driver is called, since its callback may already launch. They are put back if the
/// call was refused, which leaves the last build in force.
cl_int build(const BuildCall& call)
{
    const auto asItIs = [&] { return call.send(call.handle, call.options, call.callback); };
    const auto program = session().programs.find(call.handle);
    if (!program || !program->source)
        return asItIs();
    // Beside the registry and us, only its kernels hold the record.
    if (program->standIn() && program.use_count() > 2)
        return CL_INVALID_OPERATION;
    program->standIn = cl::Program();
    program->rescueLog.reset();

    std::map<cl_device_id, Origin> earlier;
    std::optional<cl_int> result;
    session().attempt([&] {
        const auto devices = devicesOf(program->context, call.deviceCount, call.devices);
        for (auto* device : devices) {
            earlier.emplace(device, program->originOn(device));
            program->setOrigin(device, Origin::unknown("its source could not be read"));
        }
        for (auto* device : devices) {
            const auto site = [&] { return session().siteOf(program->context, device); };
            program->setOrigin(
                device, Origin::ofSource(site, *program->source, call.options ? call.options : "", call.headers));
        }
        if (session().attachment().guardsBuilds)
            result = rescue(*program, devices, call);
    });
    if (!result)
        result = reportedBuild(call.options, asItIs);
    else if (call.callback)
        call.callback(call.handle, call.data);
    if (result != CL_SUCCESS) {
        session().attempt([&] {
            for (const auto& [device, origin] : earlier)
                program->setOrigin(device, origin);
        });
    }
    return *result;
}

cl_int buildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                    BuildCallback callback, void* data)
{
    BuildCall call{handle, deviceCount, devices, options, callback, data};
    call.send = [&](cl_program program, const char* line, BuildCallback notify) {
        return driver.clBuildProgram(program, deviceCount, devices, line, notify, program == handle ? data : nullptr);
    };
    return build(call);
}

cl_int compileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                      cl_uint headerCount, const cl_program* headers, const char** names, BuildCallback callback,
                      void* data)
{
    BuildCall call{handle, deviceCount, devices, options, callback, data, {}, CL_COMPILE_PROGRAM_FAILURE};
    for (cl_uint i = 0; headers && names && i < headerCount; ++i) {
        if (const auto header = session().programs.find(headers[i]); header && header->source && names[i])
            call.headers.emplace(names[i], *header->source);
    }
    call.send = [&](cl_program program, const char* line, BuildCallback notify) {
        return driver.clCompileProgram(program, deviceCount, devices, line, headerCount, headers, names, notify,
                                       program == handle ? data : nullptr);
    };
    return build(call);
}

cl_program linkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                       cl_uint partCount, const cl_program* parts, BuildCallback callback, void* data, cl_int* error)
{
    std::vector<cl_program> builtParts;
    std::transform(parts, parts ? parts + partCount : parts, std::back_inserter(builtParts), builtFor);
    cl_program handle = nullptr;
    reportedBuild(options, [&] {
        handle = driver.clLinkProgram(context, deviceCount, devices, options, partCount,
                                      builtParts.empty() ? parts : builtParts.data(), callback, data, error);
        return handle ? CL_SUCCESS : CL_LINK_PROGRAM_FAILURE;
    });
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

cl_int getBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, std::size_t room, void* value,
                    std::size_t* sizeReturn)
{
    const auto program = session().programs.find(handle);
    if (!program || !program->rescueLog)
        return driver.clGetProgramBuildInfo(handle, device, name, room, value, sizeReturn);
    const cl_build_status failed = CL_BUILD_ERROR;
    if (name == CL_PROGRAM_BUILD_LOG)
        return answerQuery(program->rescueLog->c_str(), program->rescueLog->size() + 1, room, value, sizeReturn);
    if (name == CL_PROGRAM_BUILD_STATUS && !program->standIn())
        return answerQuery(&failed, sizeof failed, room, value, sizeReturn);
    return driver.clGetProgramBuildInfo(program->built(), device, name, room, value, sizeReturn);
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

} // namespace

cl_program builtFor(cl_program handle)
{
    const auto program = session().programs.find(handle);
    return program ? program->built() : handle;
}

void hookPrograms(cl_icd_dispatch& table)
{
    table.clCreateProgramWithSource = createWithSource;
    table.clCreateProgramWithBinary = createWithBinary;
    table.clBuildProgram = buildProgram;
    table.clCompileProgram = compileProgram;
    table.clLinkProgram = linkProgram;
    table.clGetProgramInfo = getProgramInfo;
    table.clGetProgramBuildInfo = getBuildInfo;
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
