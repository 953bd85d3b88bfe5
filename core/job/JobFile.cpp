#include "core/job/JobFile.h"

#include "core/base/Text.h"

#include <toml++/toml.h>

#include <algorithm>

namespace leash {
namespace {

constexpr std::uintmax_t largestText = 16 << 20;
constexpr std::size_t deepestKey = 256;

/// A node of the file with its key. A node that an option made has that option for its source's path.
struct Field {
    const toml::node& node;
    std::string key;

    std::string place() const
    {
        const auto& path = node.source().path ? *node.source().path : std::string();
        return path.starts_with("--") ? path : fmt::format("{}:{}: {}", path, node.source().begin.line, key);
    }

    Error error(std::string_view problem) const { return badInput("{}: {}", place(), problem); }
};

/// Hands out a table's fields, and then complains of any that nobody asked for.
class Fields {
public:
    explicit Fields(const Field& owner)
        : m_prefix(owner.key.empty() ? "" : owner.key + '.')
        , m_table(owner.node.as_table())
    {
        if (!m_table)
            throw owner.error("this must be a table");
    }

    template <class Read>
    auto take(std::string_view key, Read read) -> std::optional<decltype(read(std::declval<Field>()))>
    {
        m_known.push_back(key);
        const auto* node = m_table->get(key);
        return node ? std::optional(read(Field{*node, m_prefix + std::string(key)})) : std::nullopt;
    }

    /// In the order in which they were written.
    std::vector<std::pair<std::string, Field>> all() const
    {
        std::multimap<toml::source_position, toml::const_table_iterator> ordered;
        for (auto it = m_table->cbegin(); it != m_table->cend(); ++it)
            ordered.emplace(it->first.source().begin, it);
        std::vector<std::pair<std::string, Field>> fields;
        for (const auto& [position, it] : ordered)
            fields.emplace_back(it->first.str(), Field{it->second, m_prefix + std::string(it->first.str())});
        return fields;
    }

    void refuseOthers() const
    {
        for (const auto& [name, field] : all()) {
            if (std::ranges::find(m_known, name) == m_known.end())
                throw field.error(fmt::format("'{}' is not known here; use one of {}", name, fmt::join(m_known, ", ")));
        }
    }

private:
    std::string m_prefix;
    const toml::table* m_table;
    std::vector<std::string_view> m_known;
};

Name readName(const Field& field)
{
    if (const auto* text = field.node.as_string())
        return {text->get(), field.place()};
    throw field.error("this must be text in quotes");
}

bool readFlag(const Field& field)
{
    if (const auto flag = field.node.value<bool>())
        return *flag;
    throw field.error("this must be true or false, without quotes");
}

Amount readAmount(const Field& field)
{
    if (const auto* integer = field.node.as_integer())
        return {static_cast<Number>(integer->get()), field.place()};
    if (const auto* real = field.node.as_floating_point())
        return {real->get(), field.place()};
    if (const auto* truth = field.node.as_boolean())
        return {static_cast<Number>(truth->get()), field.place()};
    if (const auto* expression = field.node.as_string())
        return {expression->get(), field.place()};
    throw field.error("this must be a number, or an expression in quotes");
}

/// Lists inside the list, such as the vectors of a buffer, are run together.
Amounts readAmounts(const Field& field)
{
    const auto* list = field.node.as_array();
    if (!list)
        return {{readAmount(field)}, field.place()};
    Amounts amounts{{}, field.place()};
    for (const auto& element : *list)
        std::ranges::move(readAmounts({element, field.key}).value, std::back_inserter(amounts.value));
    return amounts;
}

decltype(TableEntry::expect) readExpectation(const Field& field)
{
    if (field.node.is_string())
        return readName(field);
    if (field.node.is_array())
        return readAmounts(field);
    return readAmount(field);
}

TableEntry readTableEntry(const Field& field)
{
    Fields fields(field);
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

/// toml++ would print a table's or a list's contents over several lines.
std::string inlineText(const Field& field)
{
    std::vector<std::string> parts;
    if (field.node.is_table()) {
        for (const auto& [name, part] : Fields(field).all())
            parts.push_back(fmt::format("{} = {}", name, inlineText(part)));
        return fmt::format("{{ {} }}", fmt::join(parts, ", "));
    }
    if (const auto* list = field.node.as_array()) {
        for (const auto& element : *list)
            parts.push_back(inlineText({element, field.key}));
        return fmt::format("[{}]", fmt::join(parts, ", "));
    }
    if (const auto* real = field.node.as_floating_point())
        return fmt::format("{}", real->get());
    std::ostringstream text;
    text << toml::toml_formatter(
        field.node, toml::format_flags::allow_unicode_strings | toml::format_flags::allow_hexadecimal_integers);
    return text.str();
}

Entry readEntry(const std::string& name, const Field& field)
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

Step readLaunch(Fields& fields, std::string place)
{
    return {.place = std::move(place),
            .kernel = fields.take("kernel", readName),
            .global = fields.take("global", readAmounts),
            .local = fields.take("local", readAmounts),
            .offset = fields.take("offset", readAmounts),
            .repeat = fields.take("repeat", readAmount),
            .bind = fields
                        .take("bind",
                              [](const Field& table) {
                                  std::map<std::string, Name> bind;
                                  for (const auto& [parameter, entry] : Fields(table).all())
                                      bind.emplace(parameter, readName(entry));
                                  return bind;
                              })
                        .value_or(std::map<std::string, Name>{}),
            .swap = fields
                        .take("swap",
                              [](const Field& pair) {
                                  const auto* list = pair.node.as_array();
                                  if (!list || list->size() != 2)
                                      throw pair.error(R"(name two entries, as in ["a", "b"])");
                                  return std::vector{readName({(*list)[0], pair.key}),
                                                     readName({(*list)[1], pair.key})};
                              })
                        .value_or(std::vector<Name>{})};
}

std::vector<Step> readSteps(const Field& field)
{
    if (!field.node.is_array_of_tables())
        throw field.error("write each step under its own [[step]]");
    std::vector<Step> steps;
    for (const auto& table : *field.node.as_array()) {
        const Field step{table, "step"};
        Fields fields(step);
        steps.push_back(readLaunch(fields, step.place()));
        fields.refuseOthers();
    }
    return steps;
}

/// toml++ limits the nesting of brackets, but recurses without limit on a.b.c…
void checkDepthOfKeys(std::string_view text, const std::string& place)
{
    std::size_t dots = 0;
    char previous = 0;
    for (const char c : text) {
        dots = c == '\n' || c == '=' || c == ',' ? 0 : dots + (c == '.' && previous != '.');
        previous = c;
        if (dots >= deepestKey)
            throw badInput("{}: a key has more than {} parts", place, deepestKey);
    }
}

/// `key = value` as a table, with a value that is not TOML taken for text, so that `n=2^20` needs no quotes.
toml::table parseOption(const std::string& option, std::string_view key, std::string_view value)
{
    checkDepthOfKeys(value, option);
    const auto parse = [&](std::string_view text) { return toml::parse(fmt::format("{} = {}", key, text), option); };
    try {
        try {
            return parse(value);
        } catch (const toml::parse_error&) {
            if (value.empty() || value.find_first_of("{[\"'") == 0)
                throw;
            return parse(inlineText({toml::value(std::string(value)), ""}));
        }
    } catch (const toml::parse_error& error) {
        throw badInput("{}: '{}' cannot be read: {}", option, value.substr(0, 80), error.description());
    }
}

/// "64, max(a, b)" or "[64, 64]".
Amounts parseSizes(const std::string& option, std::string_view text)
{
    if (trimmed(text).starts_with('['))
        return readAmounts({*parseOption(option, "sizes", trimmed(text)).get("sizes"), ""});
    Amounts sizes{{}, option};
    int depth = 0;
    for (std::size_t begin = 0, end = 0; end <= text.size(); ++end) {
        const char c = end < text.size() ? text[end] : '\0';
        depth += (c == '(') - (c == ')');
        if (end == text.size() || (c == ',' && depth == 0)) {
            sizes.value.push_back(
                readAmount({*parseOption(option, "size", trimmed(text.substr(begin, end - begin))).get("size"), ""}));
            begin = end + 1;
        }
    }
    return sizes;
}

/// Returns the name if the file had no such entry.
std::optional<std::string> applySetting(toml::table& arguments, std::string_view setting)
{
    const auto equals = setting.find('=');
    if (equals == std::string_view::npos)
        throw badInput("--set {}: write NAME=VALUE", setting);
    const auto path = split(trimmed(setting.substr(0, equals)), '.');
    const auto option = fmt::format("--set {}", fmt::join(path, "."));
    auto parsed = parseOption(option, "value", trimmed(setting.substr(equals + 1)));
    const bool isNew = !arguments.contains(path[0]);

    auto* owner = path.size() == 1 ? &arguments : arguments[path[0]].as_table();
    if (!owner || path.size() > 2)
        throw badInput("{}: '{}' is not a buffer of this job; give all of it, as in {}={{count=100}}", option, path[0],
                       path[0]);
    parsed["value"].visit([&](auto& node) { owner->insert_or_assign(path.back(), std::move(node)); });
    return isNew ? std::optional<std::string>(path[0]) : std::nullopt;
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

void applyToLaunch(const Overrides& overrides, JobFile& job)
{
    if (job.isPipeline && (overrides.kernel || overrides.global || overrides.local))
        throw badInput("{} is a pipeline, so --kernel, --global and --local do not apply; use --set",
                       job.path.string());
    auto& step = job.steps.front();
    if (overrides.kernel)
        step.kernel = {*overrides.kernel, "--kernel"};
    if (overrides.global)
        step.global = parseSizes("--global", *overrides.global);
    if (overrides.local)
        step.local =
            trimmed(*overrides.local).empty() ? std::nullopt : std::optional(parseSizes("--local", *overrides.local));
}

/// Puts NAME or NAME=VALUE in place of the options that define NAME, as "-DNAME" or as "-D NAME".
void redefine(std::vector<std::string>& options, const std::string& define)
{
    const auto nameIn = [](const std::string& text) { return text.substr(0, text.find('=')); };
    if (nameIn(define).empty())
        throw badInput("-D {}: write NAME or NAME=VALUE", define);
    for (auto option = options.begin(); option != options.end();) {
        const bool isSplit = *option == "-D" && option + 1 != options.end();
        const auto next = option + (isSplit ? 2 : 1);
        const bool isSame = nameIn(isSplit ? "-D" + option[1] : *option) == "-D" + nameIn(define);
        option = isSame ? options.erase(option, next) : next;
    }
    options.push_back("-D" + define);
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

    Fields fields({root, ""});
    JobFile job{.path = path};
    const auto source = fields.take("source", readName);
    job.options = splitWords(fields.take("options", readName).value_or(Name{}).value);
    for (const auto& define : overrides.defines)
        redefine(job.options, define);
    const auto launch = readLaunch(fields, path.string());
    const auto steps = fields.take("step", readSteps);
    const auto arguments = fields.take("args", [](const Field& table) { return Fields(table); });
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
