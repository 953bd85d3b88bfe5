#include "core/jobs/file/MissingArguments.h"

#include "core/base/Text.h"
#include "core/jobs/file/Evaluator.h"
#include "core/kernel/model/Geometry.h"

#include <regex>

namespace leash {
namespace {

/// The step's sizes, as far as they can be worked out, and otherwise ones that would do.
Geometry likelyGeometryOf(const JobFile& job, const Step& step, const Signature& kernel, double deviceSpeed)
{
    Evaluator evaluator(job, deviceSpeed);
    const auto read = [&](const std::optional<Amounts>& amounts, Size3& sizes, std::uint64_t least) {
        for (std::size_t d = 0; amounts && d < std::min(amounts->value.size(), sizes.size()); ++d) {
            try {
                sizes.at(d) = evaluator.whole(amounts->value[d], least);
            } catch (const Error&) {
                // It names an argument that is missing, and will be given the same value.
                sizes.at(d) = 64 * least;
            }
        }
    };
    Geometry geometry{.local = kernel.requiredLocal.value_or(Size3{1, 1, 1})};
    read(step.local, geometry.local, 1);
    read(step.offset, geometry.offset, 0);
    const auto& given = step.global ? step.global : step.local ? step.local : step.offset;
    geometry.dimensions = given ? std::clamp<unsigned>(given->value.size(), 1, 3)
        : geometry.local[2] > 1 ? 3
        : geometry.local[1] > 1 ? 2
                                : 1;
    const std::uint64_t side = geometry.dimensions == 1 ? 1024 : 64;
    for (unsigned d = 0; d < geometry.dimensions; ++d)
        geometry.global.at(d) = (side + geometry.local.at(d) - 1) / geometry.local.at(d) * geometry.local.at(d);
    read(step.global, geometry.global, 1);
    if (!step.local && !kernel.requiredLocal)
        geometry.local = {256, 1, 1};
    return geometry;
}

std::string exampleFor(const Parameter& parameter, const Geometry& geometry)
{
    Size3 ends{};
    std::ranges::transform(geometry.global, geometry.offset, ends.begin(), std::plus{});
    const auto& type = parameter.type;
    switch (parameter.kind) {
    case ParameterKind::Buffer: return fmt::format("{{count={}}}", volumeOf(ends));
    case ParameterKind::Local: return fmt::format("{{count={}}}", geometry.groupSize());
    case ParameterKind::Sampler: return "{}";
    case ParameterKind::Image:
        return fmt::format("{{size=[{}]}}", fmt::join(ends.begin(), ends.begin() + (type.name.at(5) - '0'), ","));
    default: break;
    }
    if (type.components.size() > 1)
        return fmt::format("[{}]", fmt::join(std::vector(type.components.size(), 1), ","));

    // A width of 1 would make rows overlap, and a stride as long as the range would overrun the buffers.
    const auto name = lowercase(parameter.name);
    const auto size = geometry.dimensions > 1 && std::regex_match(name, std::regex("h|.*height|.*rows|ny")) ? ends[1]
        : std::regex_match(name, std::regex("[nw]|nx|num.*|.*(count|size|len|length|width|cols|columns|pitch)"))
        ? ends[0]
        : 1;
    const auto scalar = type.components.at(0).scalar;
    const bool isWidthOfRows = geometry.dimensions > 1 || std::regex_match(name, std::regex("n|count|size|len(gth)?"));
    return std::to_string(isWidthOfRows && !isFloating(scalar) && fits(scalar, size) ? size : 1);
}

/// What the command line has said of a bare kernel so far.
std::string commandFor(const JobFile& job, const Step& step)
{
    std::error_code ignored;
    auto command = "gpuleash job " + shellQuoted(fs::proximate(job.path, ignored).string());
    if (step.kernel)
        command += " --kernel " + shellQuoted(step.kernel->value);
    for (const auto& [option, sizes] :
         {std::pair("global", step.global), std::pair("local", step.local), std::pair("offset", step.offset)}) {
        if (sizes)
            command += fmt::format(" --{} {}", option, shellQuoted(textOf(*sizes)));
    }
    for (const auto& define : job.options)
        command += ' ' + shellQuoted(define);
    for (const auto& entry : job.entries)
        command += " --set " + shellQuoted(entry.name + '=' + entry.text);
    return command;
}

} // namespace

void checkNothingIsMissing(const JobFile& job, const Step& step, const Signature& kernel, double deviceSpeed)
{
    std::vector<Parameter> missing;
    for (const auto& parameter : kernel.parameters) {
        if (parameter.kind == ParameterKind::Unsupported)
            throw badInput("{}: a job file cannot give '{}', which is of type {}", kernel.where.text(), parameter.name,
                           parameter.type.name);
        if (!step.bind.contains(parameter.name) && !job.entry(parameter.name))
            missing.push_back(parameter);
    }
    if (missing.empty() && step.global)
        return;

    const auto geometry = likelyGeometryOf(job, step, kernel, deviceSpeed);
    std::vector<std::string> names;
    std::string options;
    if (!step.global) {
        names.emplace_back("a range (global)");
        options += fmt::format(" --global {}",
                               fmt::join(geometry.global.begin(), geometry.global.begin() + geometry.dimensions, ","));
    }
    for (const auto& parameter : missing) {
        const bool isPointer = parameter.kind == ParameterKind::Buffer || parameter.kind == ParameterKind::Local;
        names.push_back(fmt::format("'{}' ({}{})", parameter.name, parameter.type.name, isPointer ? "*" : ""));
        options += " --set " + shellQuoted(parameter.name + '=' + exampleFor(parameter, geometry));
    }
    const auto needs = fmt::format("{}: {} needs {}", step.place, kernel.name, fmt::join(names, ", "));
    if (job.path.filename() == job.source.filename())
        throw badInput("{}; for example:\n  {}{}", needs, commandFor(job, step), options);
    if (job.isPipeline && !step.global)
        throw badInput("{}; give the step global = N, and put arguments in [args]", needs);
    throw badInput("{}; add {} to the file, or pass{}", needs, names.size() == 1 ? "it" : "them", options);
}

} // namespace leash
