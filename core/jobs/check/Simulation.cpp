#include "core/jobs/check/Simulation.h"

#include "core/cutting/dispatch/Cutter.h"
#include "core/jobs/runner/DeviceBuffers.h"
#include "core/jobs/runner/JobSource.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/KernelTool.h"

#include <sys/resource.h>

namespace leash {
namespace {

/// Makes the work-item functions answer as they would in these groups of the whole launch.
std::string disguiseAs(const Geometry& geometry, const std::vector<Size3>& groups)
{
    const auto byDimension = [](const Size3& size, int beyond) {
        return fmt::format("(d == 0 ? {}UL : d == 1 ? {}UL : d == 2 ? {}UL : {})", size[0], size[1], size[2], beyond);
    };
    std::string group;
    for (std::size_t i = 0; i < groups.size(); ++i)
        group += fmt::format("get_group_id(0) == {} ? {} : ", i, byDimension(groups[i], 0));

    std::string text;
    const auto replace = [&](std::string_view name, std::string_view answer) {
        text += fmt::format("size_t leash_{0}(uint d) {{ return {1}; }}\n#define get_{0} leash_{0}\n", name, answer);
    };
    replace("group_id", group + "0");
    replace("num_groups", byDimension(geometry.groups(), 1));
    replace("global_size", byDimension(geometry.global, 1));
    replace("global_offset", byDimension(geometry.offset, 0));
    replace("global_id", "get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d)");
    return text + R"(#define leash_place(d) (get_global_id(d) - get_global_offset(d))
#define get_global_linear_id() (leash_place(0) + get_global_size(0) * (leash_place(1) + get_global_size(1) * leash_place(2)))
)";
}

} // namespace

std::vector<Size3> Simulation::groupsOf(const Geometry& geometry) const
{
    const auto counts = geometry.groups();
    std::vector<Size3> groups{{}};
    if (const auto* axis = std::ranges::find_if(counts, [](auto count) { return count > 1; }); axis != counts.end())
        groups.emplace_back().at(axis - counts.begin()) = 1;
    if (geometry.groupCount() > 2 && !bufferBytes)
        groups.push_back({counts[0] - 1, counts[1] - 1, counts[2] - 1});
    return groups;
}

void Simulation::run() const
{
    const auto job = JobFile::load(order.file, order.overrides);
    JobSource source(job, device);
    source.request.macros = macros;
    auto plan = makePlan(job, askKernelTool(source.request).signatures, device, order.outFolder);
    source.request.onlyPreprocess = true;
    const auto text = askKernelTool(source.request).preprocessed;
    for (auto& memory : plan.memories) {
        if (bufferBytes && !memory.image)
            memory.count = std::clamp<std::uint64_t>(*bufferBytes / memory.type.size, 1, memory.count);
        // Oclgrind takes seconds over filling what it copies at once.
        if (!memory.contents)
            memory.contents = [&memory](std::uint64_t, std::uint64_t count) { return Array(memory.type, count); };
    }

    constexpr rlimit limit{memoryLimit, memoryLimit};
    setrlimit(RLIMIT_DATA, &limit);
    const auto simulator = Device::open(std::nullopt);
    const Compiler compiler(simulator);
    DeviceBuffers buffers(plan, simulator);

    // An optimiser would move accesses to other lines, and make some that the source does not.
    auto flags = BuildOptions(job.options).compilerFlags;
    flags.emplace_back("-cl-opt-disable");
    const auto build = [&](const std::string& disguise) {
        auto built = compiler.build(disguise + text, flags);
        // Oclgrind has no OpenCL C 3.0, nearly all of which is in one of the earlier versions.
        const auto version = std::ranges::find(flags, "-cl-std=CL3.0");
        for (const auto* earlier : {"-cl-std=CL1.2", "-cl-std=CL2.0"}) {
            if (built.program || version == flags.end())
                break;
            *version = earlier;
            built = compiler.build(disguise + text, flags);
        }
        return built;
    };
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
        const auto& step = plan.steps[index];
        const auto& geometry = step.geometry;
        const auto groups = groupsOf(geometry);
        fmt::print(stderr, "\n{}{}\n", stepMark, index);
        const auto built = build(disguiseAs(geometry, groups));
        if (!built.program)
            throw Error(ExitStatus::BuildFailed, "it cannot build the source: {}", firstErrorIn(built.log));

        cl::Kernel kernel(*built.program, step.kernel.name.c_str());
        buffers.setArguments(kernel, step);
        auto range = geometry.local;
        range[0] *= groups.size();
        fmt::print(stderr, "\n{}\n", launchMark);
        simulator.queue.enqueueNDRangeKernel(kernel, cl::NullRange, toRange(geometry.dimensions, range),
                                             toRange(geometry.dimensions, geometry.local));
        simulator.queue.finish();
        if (step.swap && step.repeat % 2 == 1)
            buffers.swap(step.swap->first, step.swap->second);
    }
}

} // namespace leash
