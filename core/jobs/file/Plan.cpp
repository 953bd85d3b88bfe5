#include "core/jobs/file/Plan.h"

#include "core/base/Text.h"
#include "core/jobs/file/LaunchShape.h"
#include "core/jobs/file/MemoryPlanner.h"
#include "core/jobs/file/MissingArguments.h"
#include "core/kernel/model/FoundFault.h"

namespace leash {
namespace {

class Planner {
public:
    Planner(const JobFile& job, const std::vector<Signature>& kernels, const DeviceInfo& device,
            const fs::path& outFolder)
        : m_job(job)
        , m_kernels(kernels)
        , m_device(device)
        , m_evaluator(job, device.speed())
        , m_memoryPlanner(job, device, outFolder, m_evaluator)
    {
    }

    Plan plan()
    {
        for (const auto& step : m_job.steps)
            m_plan.steps.push_back(planStep(step));
        for (std::size_t i = 0; i < m_job.steps.size(); ++i)
            m_plan.steps[i].swap = swapOf(m_job.steps[i]);

        for (const auto& entry : m_job.entries) {
            if (m_bound.contains(entry.name))
                continue;
            if (std::holds_alternative<TableEntry>(entry.value) || (entry.isExtra && !m_evaluator.wasNamed(entry.name)))
                throw entry.error(
                    "no kernel has a parameter '{}' and nothing else uses it; correct the name, or remove it",
                    entry.name);
        }
        return std::move(m_plan);
    }

private:
    const Signature& kernelOf(const Step& step) const
    {
        std::vector<std::string> names;
        for (const auto& kernel : m_kernels) {
            if (step.kernel ? kernel.name == step.kernel->value : m_kernels.size() == 1)
                return kernel;
            names.push_back(kernel.name);
        }
        const auto source = m_job.source.filename().string();
        if (names.empty())
            throw badInput("{} has no kernel; mark a function with `kernel`", m_job.source.string());
        if (step.kernel)
            throw step.kernel->error("{} has no kernel '{}'; it has {}", source, step.kernel->value,
                                     fmt::join(names, ", "));
        throw badInput("{}: {} has several kernels; choose among {} with kernel = \"NAME\" or --kernel", step.place,
                       source, fmt::join(names, ", "));
    }

    StepPlan planStep(const Step& step)
    {
        const auto& kernel = kernelOf(step);
        m_kernelLine = kernel.where;
        for (const auto& [parameter, entry] : step.bind) {
            if (std::ranges::count(kernel.parameters, parameter, &Parameter::name) == 0)
                throw entry.error("{} has no parameter '{}'; correct the name", kernel.name, parameter);
        }
        checkNothingIsMissing(m_job, step, kernel, m_device.speed());
        StepPlan planned{
            {kernel, geometryOf(step, kernel, m_device, m_evaluator), !step.local && !kernel.requiredLocal},
            step.place,
            step.repeat ? m_evaluator.whole(*step.repeat) : 1};

        std::uint64_t localBytes = 0;
        for (const auto& parameter : kernel.parameters) {
            const auto& entry = entryFor(parameter, step);
            const auto position = planned.arguments.size();
            const auto& argument = planned.arguments.emplace_back(argumentFor(parameter, entry));
            if (const auto* value = std::get_if<ValueArgument>(&argument);
                value && parameter.type.components.size() == 1)
                planned.scalars[position] = static_cast<double>(Array(parameter.type, value->bytes).at(0));
            if (const auto* memory = std::get_if<MemoryArgument>(&argument))
                planned.buffers[position] = {memory->index, m_plan.memories[memory->index].bytes()};
            if (const auto* local = std::get_if<LocalArgument>(&argument))
                localBytes += planned.localBytes[position] = local->bytes;
            if (localBytes > m_device.localBytes)
                throw FoundFault({"launch-size",
                                  true,
                                  {kernel.where,
                                   fmt::format("{}: {} has only {} of local memory; make this smaller", entry.place,
                                               m_device.name, formatBytes(m_device.localBytes))}});
        }
        return planned;
    }

    const Entry& entryFor(const Parameter& parameter, const Step& step)
    {
        const auto bound = step.bind.find(parameter.name);
        const auto* entry = m_job.entry(bound == step.bind.end() ? parameter.name : bound->second.value);
        if (!entry)
            throw bound->second.error("there is no '{}' in [args]; add it, or correct the name", bound->second.value);
        m_bound.insert(entry->name);
        return *entry;
    }

    Argument argumentFor(const Parameter& parameter, const Entry& entry)
    {
        const auto* table = std::get_if<TableEntry>(&entry.value);
        switch (parameter.kind) {
        case ParameterKind::Value: return valueFor(parameter, entry);
        case ParameterKind::Local:
            if (!table || !table->count || table->shape || table->fill || table->values || table->init || table->file
                || table->save || table->expect.index() != 0)
                throw entry.error("'{}' is local memory, which has a size and nothing else; write {{ count = N }}",
                                  parameter.name);
            return LocalArgument{std::min(m_evaluator.whole(*table->count), m_device.localBytes + 1)
                                 * parameter.type.size};
        case ParameterKind::Sampler:
            if (!table || table->count || table->shape)
                throw entry.error(R"('{}' is a sampler; write {{ filter = "nearest", address = "clamp" }})",
                                  parameter.name);
            return SamplerArgument{
                .normalized = table->normalized,
                .linear = table->filter && choiceOf(*table->filter, {"nearest", "linear"}) == 1,
                .address = static_cast<SamplerArgument::Address>(
                    table->address
                        ? choiceOf(*table->address, {"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"})
                        : 1)};
        default: return MemoryArgument{memoryFor(parameter, entry)};
        }
    }

    ValueArgument valueFor(const Parameter& parameter, const Entry& entry)
    {
        const auto* single = std::get_if<Amount>(&entry.value);
        const auto* list = std::get_if<Amounts>(&entry.value);
        const auto amounts = single ? std::vector{*single} : list ? list->value : std::vector<Amount>{};
        Array value(parameter.type, 1);
        if (amounts.size() != value.numberCount()) {
            throw entry.error("'{}' is of type {}; give {}", parameter.name, parameter.type.name,
                              value.numberCount() == 1 ? "one number"
                                                       : fmt::format("a list of {} numbers", value.numberCount()));
        }
        for (std::size_t i = 0; i < amounts.size(); ++i)
            value.set(i, m_evaluator.numberOf(value.scalarAt(i), amounts[i]));
        return {value.bytes()};
    }

    std::optional<std::size_t> findMemory(const std::string& name) const
    {
        const auto found = std::ranges::find(m_plan.memories, name, &MemoryPlan::name);
        return found == m_plan.memories.end() ? std::nullopt : std::optional(found - m_plan.memories.begin());
    }

    /// The first parameter that an entry is given to decides its type.
    std::size_t memoryFor(const Parameter& parameter, const Entry& entry)
    {
        const auto known = findMemory(entry.name);
        if (!known) {
            m_plan.memories.push_back(m_memoryPlanner.plan(entry, parameter, m_kernelLine));
            m_firstUses.push_back(parameter);
            return m_plan.memories.size() - 1;
        }
        const auto& first = m_firstUses[*known];
        const bool sharesScalar =
            first.type.commonScalar() && first.type.commonScalar() == parameter.type.commonScalar();
        if (first.kind != parameter.kind || (first.type.name != parameter.type.name && !sharesScalar))
            throw entry.error("this is given both as {} and as {}; use one type, or two entries", first.type.name,
                              parameter.type.name);
        return *known;
    }

    std::optional<std::pair<std::size_t, std::size_t>> swapOf(const Step& step)
    {
        if (step.swap.empty())
            return std::nullopt;
        const auto used =
            findMemory(step.swap[0].value) ? findMemory(step.swap[0].value) : findMemory(step.swap[1].value);
        std::vector<std::size_t> pair;
        for (const auto& name : step.swap) {
            const auto* entry = m_job.entry(name.value);
            if (!entry || !used || !std::holds_alternative<TableEntry>(entry->value))
                throw name.error("'{}' is not a buffer that a kernel uses; only those can be swapped", name.value);
            m_bound.insert(entry->name);
            pair.push_back(memoryFor(Parameter(m_firstUses[*used]), *entry));
        }
        if (m_plan.memories[pair[0]].bytes() != m_plan.memories[pair[1]].bytes() || pair[0] == pair[1])
            throw step.swap[0].error("swap needs two different buffers of one size");
        return std::pair(pair[0], pair[1]);
    }

    const JobFile& m_job;
    const std::vector<Signature>& m_kernels;
    const DeviceInfo& m_device;
    Evaluator m_evaluator;
    MemoryPlanner m_memoryPlanner;
    Plan m_plan;
    SourceLine m_kernelLine;            // of the step that was planned last
    std::vector<Parameter> m_firstUses; // one for each memory
    std::set<std::string> m_bound;
};

} // namespace

Plan makePlan(const JobFile& job, const std::vector<Signature>& kernels, const DeviceInfo& device,
              const fs::path& outFolder)
{
    return Planner(job, kernels, device, outFolder).plan();
}

} // namespace leash
