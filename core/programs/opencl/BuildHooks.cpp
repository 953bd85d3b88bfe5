#include "core/base/Text.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/programs/opencl/Hooks.h"
#include "core/programs/opencl/ProgramBuild.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

/// Those that are named, or else all of the context's.
std::vector<cl_device_id> devicesOf(cl_context context, cl_uint count, const cl_device_id* named)
{
    std::vector<cl_device_id> devices;
    if (clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, nullptr, nullptr) != CL_SUCCESS)
        return devices;
    for (const auto& device : cl::Context(context, true).getInfo<CL_CONTEXT_DEVICES>()) {
        if (!named || std::any_of(named, named + count, [&](cl_device_id one) {
                return one && rootOf(one) == rootOf(device());
            }))
            devices.push_back(device());
    }
    return devices;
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
std::optional<cl_int> guarded(WrappedProgram& program, const std::vector<cl_device_id>& devices, const BuildCall& call)
{
    for (auto* device : devices) {
        const auto deviceContext = session().deviceContextOf(program.context, device);
        const auto origin = program.originOn(device);
        const auto found =
            guardBuild(*deviceContext,
                       origin.unknownBecause
                           ? ProgramOrigin::Unit{program.source.value(), splitWords(call.options ? call.options : "")}
                           : origin.asOneUnit(*deviceContext));
        if (!found)
            continue;
        program.guardLog = found->log;
        if (!found->variant)
            return call.failure;
        const auto& [step, source, options] = *found->variant;
        const ProgramOrigin ofVariant{{{source, options}}};
        for (auto* each : devices)
            program.setOrigin(each, origin.unknownBecause ? origin : ofVariant);
        program.standIn = cl::Program(deviceContext->device().context, source);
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
    if (!program)
        return asItIs();
    std::vector<cl_device_id> devices;
    session().attempt([&] { devices = devicesOf(program->context, call.deviceCount, call.devices); });
    const auto lookAhead = [&] {
        if (call.failure == CL_BUILD_PROGRAM_FAILURE)
            program->lookAhead(devices);
    };
    if (!program->source) {
        lookAhead();
        return asItIs();
    }
    // Beside the registry and us, only its kernels hold the record.
    if (program->standIn() && program.use_count() > 2)
        return CL_INVALID_OPERATION;
    program->standIn = cl::Program();
    program->guardLog.reset();

    WrappedProgram::Origins earlier;
    session().attempt([&] { earlier = program->origins(); });
    std::optional<cl_int> result;
    session().attempt([&] {
        // Whatever fails, a twin of the last build must not run in place of this one.
        if (devices.empty())
            program->setOrigins({});
        for (auto* device : devices)
            program->setOrigin(device, ProgramOrigin::unknown("its source could not be read"));
        for (auto* device : devices) {
            const auto deviceContext = [&] { return session().deviceContextOf(program->context, device); };
            program->setOrigin(device,
                               ProgramOrigin::ofSource(deviceContext, *program->source,
                                                       call.options ? call.options : "", call.headers));
        }
        if (session().layerSettings().guardsBuilds)
            result = guarded(*program, devices, call);
    });
    if (!result) {
        lookAhead();
        result = reportedBuild(call.options, asItIs);
    } else if (call.callback) {
        call.callback(call.handle, call.data);
    }
    if (result != CL_SUCCESS)
        session().attempt([&] { program->setOrigins(std::move(earlier)); });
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

/// Under --guard-builds, a program made from the parts' sources, if the compiler cannot be trusted to link them.
cl_program guardedLink(cl_context context, const WrappedProgram::Origins& origins, cl_int& result)
{
    for (const auto& [device, origin] : origins) {
        const auto deviceContext = session().deviceContextOf(context, device);
        const auto found =
            origin.unknownBecause ? std::nullopt : guardBuild(*deviceContext, origin.asOneUnit(*deviceContext));
        if (!found)
            continue;
        const auto& [step, source, options] = found->variant.value_or(BuildVariant{.source = found->log});
        cl::Program made(deviceContext->device().context, source);
        result = found->variant
            ? driver.clBuildProgram(made(), 0, nullptr, optionLine(options).c_str(), nullptr, nullptr)
            : CL_LINK_PROGRAM_FAILURE;
        const auto program = addProgram(made(), context);
        program->setOrigin(device, {{{source, options}}});
        program->guardLog = found->log;
        return std::exchange(made(), nullptr);
    }
    return nullptr;
}

cl_program linkProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                       cl_uint partCount, const cl_program* parts, BuildCallback callback, void* data, cl_int* error)
{
    const std::string_view line = options ? options : "";
    std::vector<cl_program> builtParts;
    std::transform(parts, parts ? parts + partCount : parts, std::back_inserter(builtParts), builtFor);
    WrappedProgram::Origins origins;
    cl_program handle = nullptr;
    cl_int result = CL_SUCCESS;
    session().attempt([&] {
        for (auto* device :
             builtParts.empty() ? std::vector<cl_device_id>{} : devicesOf(context, deviceCount, devices)) {
            std::vector<ProgramOrigin> ofParts;
            for (cl_uint i = 0; i < partCount; ++i) {
                const auto part = session().programs.find(parts[i]);
                ofParts.push_back(part ? part->originOn(device)
                                       : ProgramOrigin::unknown("one of its parts has no source"));
            }
            origins[device] = ProgramOrigin::ofLink(ofParts, line);
        }
        if (session().layerSettings().guardsBuilds && line.find("-create-library") == std::string_view::npos)
            handle = guardedLink(context, origins, result);
    });
    if (handle && callback)
        callback(handle, data);

    if (!handle) {
        reportedBuild(options, [&] {
            handle = driver.clLinkProgram(context, deviceCount, devices, options, partCount,
                                          builtParts.empty() ? parts : builtParts.data(), callback, data, &result);
            return result;
        });
        session().attempt([&] {
            const auto program = handle ? addProgram(handle, context) : std::make_shared<WrappedProgram>();
            for (const auto& [device, origin] : origins)
                program->setOrigin(device, origin);
        });
    }
    if (error)
        *error = result;
    return handle;
}

cl_int getBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, std::size_t room, void* value,
                    std::size_t* sizeReturn)
{
    const auto program = session().programs.find(handle);
    if (!program || !program->guardLog)
        return driver.clGetProgramBuildInfo(handle, device, name, room, value, sizeReturn);
    if (name == CL_PROGRAM_BUILD_LOG)
        return answerQuery(program->guardLog->c_str(), program->guardLog->size() + 1, room, value, sizeReturn);
    const auto result = driver.clGetProgramBuildInfo(program->built(), device, name, room, value, sizeReturn);
    if (auto* status = static_cast<cl_build_status*>(value);
        name == CL_PROGRAM_BUILD_STATUS && result == CL_SUCCESS && status && *status == CL_BUILD_NONE)
        *status = CL_BUILD_ERROR;
    return result;
}

} // namespace

void hookBuilds(cl_icd_dispatch& table)
{
    table.clBuildProgram = buildProgram;
    table.clCompileProgram = compileProgram;
    table.clLinkProgram = linkProgram;
    table.clGetProgramBuildInfo = getBuildInfo;
}

} // namespace leash::layer
