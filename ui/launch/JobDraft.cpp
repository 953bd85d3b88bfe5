#include "ui/launch/JobDraft.h"

#include "core/base/Text.h"
#include "core/kernel/model/KernelTool.h"

#include <QRegularExpression>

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

/// Adds the file and those that it includes in quotes, whichever branches the preprocessor takes.
void addWithHeaders(const fs::path& file, const UnsavedFiles& unsaved, std::vector<fs::path>& files)
{
    constexpr std::size_t mostFiles = 12;
    static const QRegularExpression include(R"(^\s*#\s*include\s*"([^"]+)\")", QRegularExpression::MultilineOption);
    if (std::error_code ignored;
        files.size() >= mostFiles || std::ranges::count(files, file) > 0 || !fs::is_regular_file(file, ignored))
        return;
    files.push_back(file);
    const auto text = unsaved.contains(file) ? unsaved.at(file) : readTextFile(file);
    for (const auto& match : include.globalMatch(QString::fromStdString(text)))
        addWithHeaders((file.parent_path() / match.captured(1).toStdString()).lexically_normal(), unsaved, files);
}

} // namespace

JobDraft JobDraft::read(const fs::path& path, UnsavedFiles unsaved)
{
    JobDraft draft{.unsaved = std::move(unsaved)};
    std::optional<std::string> failure;
    try {
        const auto& job = draft.job.emplace(JobFile::load(path));
        ToolRequest request{
            .path = job.source.lexically_normal(), .source = readTextFile(job.source), .options = job.options};
        addWithHeaders(request.path, draft.unsaved, draft.files);
        putInPlace(draft.unsaved, request);
        auto reply = askKernelTool(request);
        draft.signatures = std::move(reply.signatures);
        draft.errors = std::move(reply.errors);
        if (draft.errors.empty() && draft.signatures.empty())
            failure = job.source.filename().string() + " has no kernel; mark a function with `kernel`";
    } catch (const std::exception& error) {
        failure = error.what();
    }
    if (std::ranges::count(draft.files, path.lexically_normal()) == 0)
        draft.files.push_back(path.lexically_normal());
    if (failure)
        draft.errors.push_back(draft.locate(*failure));
    return draft;
}

bool JobDraft::mayPredate(fs::file_time_type written) const
{
    // The clock that stamps files moves in ticks.
    return written > begun - 10ms;
}

Remark JobDraft::locate(const std::string& message) const
{
    for (const auto& file : files) {
        const auto start = file.string().size() + 1;
        const auto end = message.find(": ", start);
        if (!message.starts_with(file.string() + ':') || end == std::string::npos)
            continue;
        if (const auto line = parseNumber<unsigned>(std::string_view(message).substr(start, end - start)))
            return {{file, *line}, message.substr(end + 2)};
    }
    return {.text = message};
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
        if (launch.offset || edits.contains(offsetKey))
            result.push_back({offsetKey, "", launch.offset ? textOf(*launch.offset) : "", true});
    }
    for (const auto& entry : job->entries) {
        const auto parameter = std::ranges::find(parameters, entry.name, &Parameter::name);
        if (parameter != parameters.end())
            result.push_back({entry.name, typeTextOf(*parameter), shownTextOf(entry), true, parameter->kind});
        else
            result.push_back(
                {entry.name, "", shownTextOf(entry), true,
                 std::holds_alternative<TableEntry>(entry.value) ? ParameterKind::Buffer : ParameterKind::Value});
    }
    const bool needsSize = !launch.global || std::ranges::any_of(parameters, [&](const Parameter& parameter) {
        return parameter.kind == ParameterKind::Buffer && isMissing(parameter);
    });
    if (needsSize && !job->entry(sizeName) && std::ranges::count(parameters, sizeName, &Parameter::name) == 0)
        result.push_back({sizeName, "", defaultSize});
    for (const auto& parameter : parameters) {
        if (isMissing(parameter))
            result.push_back(
                {parameter.name, typeTextOf(parameter), defaultTextOf(parameter, sizeName), false, parameter.kind});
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
        else if (field.key == offsetKey)
            result.offset = text.empty() ? std::nullopt : std::optional(text);
        else
            result.settings.push_back(field.key + '=' + (text.empty() ? field.text : text));
    }
    return result;
}

JobDraft::Edits JobDraft::editsOf(const JobRequest& request)
{
    const auto& [kernel, global, local, offset, settings, defines] = request.overrides;
    Edits edits;
    for (const auto& [key, value] :
         {std::pair(kernelKey, kernel), {globalKey, global}, {localKey, local}, {offsetKey, offset}}) {
        if (value)
            edits[key] = *value;
    }
    // A setting can be of one key of an entry, where a field has all of it.
    for (const auto& entry : JobFile::load(request.file, request.overrides).entries) {
        if (std::ranges::any_of(settings, [&](std::string_view setting) {
                return trimmed(setting.substr(0, setting.find_first_of(".="))) == entry.name;
            }))
            edits[entry.name] = shownTextOf(entry);
    }
    return edits;
}

} // namespace leash::ui
