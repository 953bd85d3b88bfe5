#include "core/jobs/file/JobFile.h"

#include "core/base/Text.h"
#include "core/jobs/file/Overriding.h"

#include <algorithm>

namespace leash {
namespace {

constexpr std::uintmax_t largestText = 16 << 20;

decltype(TableEntry::expect) readExpectation(const TomlField& field)
{
    if (field.node.is_string())
        return readName(field);
    if (field.node.is_array())
        return readAmounts(field);
    return readAmount(field);
}

TableEntry readTableEntry(const TomlField& field)
{
    TomlFields fields(field);
    TableEntry entry{
        .count = fields.take("count", readAmount),
        .shape = fields.take("shape", readAmounts),
        .fill = fields.take("fill", readAmount),
        .values = fields.take("values", readAmounts),
        .init = fields.take("init", readName),
        .seed = fields.take("seed", readAmount),
        .file = fields.take("file", readName),
        .save = fields.take("save", readName),
        .expect = fields.take("expect", readExpectation).value_or(std::monostate{}),
        .tolerance = fields.take("tolerance", readAmount),
        .size = fields.take("size", readAmounts),
        .format = fields.take("format", readName),
        .filter = fields.take("filter", readName),
        .address = fields.take("address", readName),
        .normalized = fields.take("normalized", readFlag).value_or(false),
    };
    fields.refuseOthers();
    if (entry.fill.has_value() + entry.values.has_value() + entry.init.has_value() + entry.file.has_value() > 1)
        throw field.error("give only one of fill, values, init and file");
    if (entry.init && entry.init->value != "iota" && entry.init->value != "random")
        throw entry.init->error(R"('{}' is not known; use "iota" or "random")", entry.init->value);
    if (entry.seed && !(entry.init && entry.init->value == "random"))
        throw entry.seed->error(R"(a seed goes with init = "random")");
    return entry;
}

Entry readEntry(const std::string& name, const TomlField& field)
{
    Entry entry{{.place = field.place()}, name, inlineText(field)};
    if (field.node.is_table())
        entry.value = readTableEntry(field);
    else if (field.node.is_array())
        entry.value = readAmounts(field);
    else
        entry.value = readAmount(field);
    return entry;
}

Step readLaunch(TomlFields& fields, std::string place)
{
    return {.place = std::move(place),
            .kernel = fields.take("kernel", readName),
            .global = fields.take("global", readAmounts),
            .local = fields.take("local", readAmounts),
            .offset = fields.take("offset", readAmounts),
            .repeat = fields.take("repeat", readAmount),
            .bind = fields
                        .take("bind",
                              [](const TomlField& table) {
                                  std::map<std::string, Name> bind;
                                  for (const auto& [parameter, entry] : TomlFields(table).all())
                                      bind.emplace(parameter, readName(entry));
                                  return bind;
                              })
                        .value_or(std::map<std::string, Name>{}),
            .swap = fields
                        .take("swap",
                              [](const TomlField& pair) {
                                  const auto* list = pair.node.as_array();
                                  if (!list || list->size() != 2)
                                      throw pair.error(R"(name two entries, as in ["a", "b"])");
                                  return std::vector{readName({(*list)[0], pair.key}),
                                                     readName({(*list)[1], pair.key})};
                              })
                        .value_or(std::vector<Name>{})};
}

std::vector<Step> readSteps(const TomlField& field)
{
    if (!field.node.is_array_of_tables())
        throw field.error("write each step under its own [[step]]");
    std::vector<Step> steps;
    for (const auto& table : *field.node.as_array()) {
        const TomlField step{table, "step"};
        TomlFields fields(step);
        steps.push_back(readLaunch(fields, step.place()));
        fields.refuseOthers();
    }
    return steps;
}

void checkIsText(const fs::path& path, const std::string& place)
{
    std::error_code error;
    if (fs::is_other(path, error))
        throw badInput("{}{} is not a plain file; copy the text into one", place, path.string());
    const auto size = fs::file_size(path, error);
    if (error)
        throw badInput("{}cannot read {}: {}", place, path.string(), error.message());
    if (size > largestText)
        throw badInput("{}{} is larger than {}; keep data in a data file", place, path.string(),
                       formatBytes(largestText));
}

toml::table parseFile(const fs::path& path)
{
    const auto text = readTextFile(path);
    checkDepthOfKeys(text, path.string());
    try {
        return toml::parse(text, path.string());
    } catch (const toml::parse_error& error) {
        // toml++ decodes ahead of where it parses, so it does not know the line of a bad byte.
        if (error.description().find("utf-8") != std::string_view::npos)
            throw badInput("{} is not UTF-8 text; save it again as UTF-8", path.string());
        const auto lines = split(text, '\n');
        const auto line = std::clamp<std::size_t>(error.source().begin.line, 1, lines.size());
        throw badInput("{}:{}: {}\n{:5} | {}", path.string(), line, error.description(), line,
                       trimmed(lines[line - 1]).substr(0, 200));
    }
}

} // namespace

JobFile JobFile::load(const fs::path& path, const Overrides& overrides)
{
    checkIsText(path, "");
    const bool isBareKernel = lowercase(path.extension().string()) != ".toml";
    auto root = isBareKernel ? toml::table{{"source", path.filename().string()}} : parseFile(path);
    root.emplace<toml::table>("args");
    std::vector<std::optional<std::string>> extras;
    for (const auto& setting : root["args"].is_table() ? overrides.settings : std::vector<std::string>{})
        extras.push_back(applySetting(*root["args"].as_table(), setting));

    TomlFields fields({root, ""});
    JobFile job{.path = path};
    const auto source = fields.take("source", readName);
    job.options = splitWords(fields.take("options", readName).value_or(Name{}).value);
    for (const auto& define : overrides.defines)
        redefine(job.options, define);
    const auto launch = readLaunch(fields, path.string());
    const auto steps = fields.take("step", readSteps);
    const auto arguments = fields.take("args", [](const TomlField& table) { return TomlFields(table); });
    for (const auto& [name, field] : arguments.value().all()) {
        job.entries.push_back(readEntry(name, field));
        job.entries.back().isExtra = std::ranges::count(extras, name) > 0;
    }
    fields.refuseOthers();

    if (!source)
        throw badInput("{}: there is no source; add source = \"kernel.cl\" before any table", path.string());
    job.source = path.parent_path() / source->value;
    checkIsText(job.source, source->place + ": ");
    if (steps
        && (launch.kernel || launch.global || launch.local || launch.offset || launch.repeat || !launch.bind.empty()
            || !launch.swap.empty()))
        throw badInput("{}: a pipeline gives its launches in its steps; move those keys under a [[step]]",
                       path.string());
    job.isPipeline = steps.has_value();
    job.steps = steps.value_or(std::vector{launch});
    applyToLaunch(overrides, job);
    return job;
}

const Entry* JobFile::entry(std::string_view name) const
{
    const auto found = std::ranges::find(entries, name, &Entry::name);
    return found == entries.end() ? nullptr : &*found;
}

std::string textOf(const Amounts& amounts)
{
    std::vector<std::string> parts;
    for (const auto& [value, place] : amounts.value)
        parts.push_back(std::holds_alternative<Number>(value) ? formatNumber(std::get<Number>(value))
                                                              : std::get<std::string>(value));
    return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace leash
