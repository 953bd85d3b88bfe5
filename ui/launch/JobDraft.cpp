#include "ui/launch/JobDraft.h"

#include "core/base/Text.h"
#include "core/kernel/KernelTool.h"

#include <algorithm>

namespace leash::ui {
namespace {

/// Ties the range and the buffers together when the kernel has no argument that does, so that one edit resizes both.
constexpr auto madeUpSize = "items";
constexpr auto defaultSize = "65536";

bool isSizeParameter(const Parameter& parameter)
{
    constexpr std::array names{"n", "count", "size", "length", "len", madeUpSize};
    const auto& components = parameter.type.components;
    return parameter.kind == ParameterKind::Value && components.size() == 1 && !isFloating(components.front().scalar)
        && std::ranges::count(names, lowercase(parameter.name)) > 0;
}

std::string typeTextOf(const Parameter& parameter)
{
    if (parameter.kind == ParameterKind::Local)
        return fmt::format("local {}*", parameter.type.name);
    return parameter.type.name + (parameter.kind == ParameterKind::Buffer ? "*" : "");
}

std::string defaultTextOf(const Parameter& parameter, const std::string& sizeName)
{
    const auto numbers = parameter.type.components.size();
    switch (parameter.kind) {
    case ParameterKind::Value:
        if (numbers > 1)
            return fmt::format("[{}]", fmt::join(std::vector(numbers, 1), ", "));
        return parameter.name == sizeName ? defaultSize : "1";
    case ParameterKind::Buffer: return fmt::format("{{ count = \"{}\" }}", sizeName);
    case ParameterKind::Local: return "{ count = 256 }";
    case ParameterKind::Image:
        return parameter.type.name.starts_with("image3d") ? "{ size = [64, 64, 64] }" : "{ size = [256, 256] }";
    case ParameterKind::Sampler: return R"({ filter = "nearest", address = "clamp" })";
    case ParameterKind::Unsupported: break;
    }
    return {};
}

/// The parameters of every step's kernel, each under the name of the entry that it is given.
std::vector<Parameter> parametersOf(const JobDraft& draft, const JobDraft::Edits& edits)
{
    std::vector<Parameter> parameters;
    for (const auto& step : draft.job->steps) {
        const auto name = draft.job->isPipeline && step.kernel ? step.kernel->value : draft.kernel(edits);
        const auto signature = std::ranges::find(draft.signatures, name, &Signature::name);
        if (signature == draft.signatures.end())
            continue;
        for (auto parameter : signature->parameters) {
            if (const auto bound = step.bind.find(parameter.name); bound != step.bind.end())
                parameter.name = bound->second.value;
            if (std::ranges::count(parameters, parameter.name, &Parameter::name) == 0)
                parameters.push_back(std::move(parameter));
        }
    }
    return parameters;
}

/// An expression needs no quotes in a setting.
std::string shownTextOf(const Entry& entry)
{
    const auto* amount = std::get_if<Amount>(&entry.value);
    const auto* expression = amount ? std::get_if<std::string>(&amount->value) : nullptr;
    return expression ? *expression : entry.text;
}

std::string editedText(const Field& field, const JobDraft::Edits& edits)
{
    const auto edit = edits.find(field.key);
    return edit == edits.end() ? field.text : std::string(trimmed(edit->second));
}

} // namespace

JobDraft JobDraft::read(const fs::path& path)
{
    JobDraft draft;
    try {
        const auto& job = draft.job.emplace(JobFile::load(path));
        auto reply = askKernelTool(
            {.path = job.source.lexically_normal(), .source = readTextFile(job.source), .options = job.options});
        draft.signatures = std::move(reply.signatures);
        std::ranges::transform(reply.errors, std::back_inserter(draft.errors), &Remark::full);
        if (draft.errors.empty() && draft.signatures.empty())
            draft.errors.push_back(job.source.filename().string() + " has no kernel; mark a function with `kernel`");
    } catch (const std::exception& error) {
        draft.errors.emplace_back(error.what());
    }
    return draft;
}

std::vector<std::string> JobDraft::kernels() const
{
    std::vector<std::string> names;
    if (job && !job->isPipeline)
        std::ranges::transform(signatures, std::back_inserter(names), &Signature::name);
    return names;
}

std::optional<std::string> JobDraft::kernel(const Edits& edits) const
{
    if (const auto edit = edits.find(kernelKey); edit != edits.end() && std::ranges::count(kernels(), edit->second) > 0)
        return edit->second;
    if (job && job->steps.front().kernel)
        return job->steps.front().kernel->value;
    return signatures.empty() ? std::nullopt : std::optional(signatures.front().name);
}

std::vector<Field> JobDraft::fields(const Edits& edits) const
{
    if (!job)
        return {};
    const auto parameters = parametersOf(*this, edits);
    const auto sizeParameter = std::ranges::find_if(parameters, isSizeParameter);
    const std::string sizeName = sizeParameter == parameters.end() ? madeUpSize : sizeParameter->name;
    const auto isMissing = [&](const Parameter& parameter) { return !job->entry(parameter.name); };
    const auto& launch = job->steps.front();

    std::vector<Field> result;
    if (!job->isPipeline) {
        result.push_back({globalKey, "", launch.global ? textOf(*launch.global) : sizeName, launch.global.has_value()});
        result.push_back({localKey, "", launch.local ? textOf(*launch.local) : "", true});
    }
    for (const auto& entry : job->entries) {
        const auto parameter = std::ranges::find(parameters, entry.name, &Parameter::name);
        result.push_back(
            {entry.name, parameter == parameters.end() ? "" : typeTextOf(*parameter), shownTextOf(entry), true});
    }
    const bool needsSize = !launch.global || std::ranges::any_of(parameters, [&](const Parameter& parameter) {
        return parameter.kind == ParameterKind::Buffer && isMissing(parameter);
    });
    if (needsSize && !job->entry(sizeName) && std::ranges::count(parameters, sizeName, &Parameter::name) == 0)
        result.push_back({sizeName, "", defaultSize});
    for (const auto& parameter : parameters) {
        if (isMissing(parameter))
            result.push_back({parameter.name, typeTextOf(parameter), defaultTextOf(parameter, sizeName)});
    }
    return result;
}

Overrides JobDraft::overrides(const Edits& edits) const
{
    Overrides result;
    const auto chosen = kernel(edits);
    if (kernels().size() > 1 && (!job->steps.front().kernel || job->steps.front().kernel->value != chosen))
        result.kernel = chosen;

    const auto all = fields(edits);
    const auto namesSize = [&](const Field& field) {
        return editedText(field, edits).find(madeUpSize) != std::string::npos;
    };
    for (const auto& field : all) {
        const auto text = editedText(field, edits);
        // The engine takes a setting that nothing uses for a misspelling.
        const bool isUnused =
            !field.isInFile && field.key == madeUpSize && field.type.empty() && std::ranges::none_of(all, namesSize);
        if (isUnused || (field.isInFile && text == field.text))
            continue;
        if (field.key == localKey)
            result.local = text;
        else if (field.key == globalKey)
            result.global = text.empty() ? field.text : text;
        else
            result.settings.push_back(field.key + '=' + (text.empty() ? field.text : text));
    }
    return result;
}

} // namespace leash::ui
