#include "core/jobs/file/JobText.h"

#include "core/base/Text.h"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

namespace leash {
namespace {

std::string tomlOf(const toml::node& node)
{
    std::ostringstream text;
    const auto flags = toml::format_flags::allow_unicode_strings | toml::format_flags::allow_hexadecimal_integers;
    if (auto table = node.is_table() ? std::optional(*node.as_table()) : std::nullopt) {
        table->is_inline(true);
        text << toml::toml_formatter(*table, flags);
    } else {
        text << toml::toml_formatter(node, flags);
    }
    return text.str();
}

std::string tomlOf(const std::string& text)
{
    return tomlOf(toml::value(text));
}

std::string tomlOf(const Amounts& amounts)
{
    std::vector<std::string> parts;
    for (const auto& [value, place] : amounts.value) {
        const auto* number = std::get_if<Number>(&value);
        parts.push_back(number ? formatNumber(*number) : tomlOf(std::get<std::string>(value)));
    }
    return parts.size() == 1 ? parts.front() : fmt::format("[{}]", fmt::join(parts, ", "));
}

/// Where a line's comment starts, or else its length.
std::size_t commentIn(std::string_view line)
{
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (!quote && line[at] == '#')
            return at;
        if (quote == '"' && line[at] == '\\')
            ++at;
        else if (line[at] == quote || (!quote && (line[at] == '"' || line[at] == '\'')))
            quote = quote ? '\0' : line[at];
    }
    return line.size();
}

/// Writes lines of TOML, each with the comments that stood above and beside it in an older text.
class CommentedText {
public:
    explicit CommentedText(std::string_view older)
    {
        toml::source_index number = 0;
        for (const auto line : split(older, '\n')) {
            const auto start = commentIn(line);
            if (++number; start < line.size())
                m_comments.emplace(number, trimmed(line.substr(start)));
        }
    }

    void add(const std::string& line, const toml::node* older)
    {
        const auto number = older ? older->source().begin.line : 0;
        addCommentsBefore(number);
        const auto beside = m_comments.extract(number);
        m_text += beside ? fmt::format("{}  {}\n", line, beside.mapped()) : line + '\n';
    }

    void add(std::string_view key, const std::string& value, const toml::table* older)
    {
        const bool isBare =
            std::ranges::all_of(key, [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-'; });
        add(fmt::format("{} = {}", isBare ? key : tomlOf(std::string(key)), value), older ? older->get(key) : nullptr);
    }

    std::string finish()
    {
        addCommentsBefore(std::numeric_limits<toml::source_index>::max());
        return std::move(m_text);
    }

private:
    void addCommentsBefore(toml::source_index number)
    {
        while (!m_comments.empty() && m_comments.begin()->first < number)
            m_text += m_comments.extract(m_comments.begin()).mapped() + '\n';
    }

    std::map<toml::source_index, std::string> m_comments;
    std::string m_text;
};

/// A file under the job's folder is named from there, so that the two can be moved together.
std::string pathFrom(const fs::path& target, const fs::path& file)
{
    const auto relative = file.lexically_normal().lexically_relative(target.parent_path().lexically_normal());
    return relative.empty() || *relative.begin() == ".." ? file.lexically_normal() : relative;
}

std::string entryText(const JobFile& job, const Entry& entry, const fs::path& target)
{
    const auto* table = std::get_if<TableEntry>(&entry.value);
    const auto* expected = table ? std::get_if<Name>(&table->expect) : nullptr;
    // It can be an expression too.
    if (std::error_code ignored; expected && !fs::exists(job.path.parent_path() / expected->value, ignored))
        expected = nullptr;
    if (!table || (!table->file && !expected) || job.path.parent_path() == target.parent_path())
        return entry.text;
    auto parsed = toml::parse("entry = " + entry.text);
    auto& keys = *parsed["entry"].as_table();
    if (table->file)
        keys.insert_or_assign("file", pathFrom(target, job.path.parent_path() / table->file->value));
    if (expected)
        keys.insert_or_assign("expect", pathFrom(target, job.path.parent_path() / expected->value));
    return tomlOf(keys);
}

} // namespace

std::string jobFileText(const JobFile& job, const fs::path& target)
{
    const auto olderText = lowercase(job.path.extension().string()) == ".toml" ? readTextFile(job.path) : "";
    const auto older = toml::parse(olderText);
    CommentedText text(olderText);
    const auto addUnchanged = [&](const toml::table& table, std::initializer_list<std::string_view> keys) {
        for (const auto key : keys) {
            if (const auto* node = table.get(key))
                text.add(key, tomlOf(*node), &table);
        }
    };

    text.add("source", tomlOf(pathFrom(target, job.source)), &older);
    const auto& launch = job.isPipeline ? Step{} : job.steps.front();
    if (launch.kernel)
        text.add("kernel", tomlOf(launch.kernel->value), &older);
    std::vector<std::string> options;
    std::ranges::transform(job.options, std::back_inserter(options), shellQuoted);
    if (!options.empty())
        text.add("options", tomlOf(fmt::format("{}", fmt::join(options, " "))), &older);
    if (launch.global)
        text.add("global", tomlOf(*launch.global), &older);
    if (launch.local)
        text.add("local", tomlOf(*launch.local), &older);
    if (launch.offset)
        text.add("offset", tomlOf(*launch.offset), &older);
    addUnchanged(older, {"repeat", "bind", "swap"});

    text.add("", nullptr);
    text.add("[args]", older.get("args"));
    for (const auto& entry : job.entries)
        text.add(entry.name, entryText(job, entry, target), older["args"].as_table());

    for (std::size_t index = 0; job.isPipeline && index < job.steps.size(); ++index) {
        const auto& step = *older["step"][index].as_table();
        text.add("", nullptr);
        text.add("[[step]]", &step);
        addUnchanged(step, {"kernel", "global", "local", "offset", "repeat", "bind", "swap"});
    }
    return text.finish();
}

} // namespace leash
