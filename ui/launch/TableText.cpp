#include "ui/launch/TableText.h"

#include "core/base/Text.h"
#include "core/jobs/file/TomlFields.h"

namespace leash::ui {
namespace {

/// The text as the key "value" of a table, which is empty if it is not TOML.
toml::table asTomlValue(std::string_view text)
try {
    checkDepthOfKeys(text, "");
    return toml::parse(fmt::format("value = {}", text));
} catch (const std::runtime_error&) {
    return {};
}

std::string inQuotes(std::string_view text)
{
    return inlineText({toml::value(std::string(text)), ""});
}

std::string numberOrFormula(std::string_view typed)
{
    const auto parsed = asTomlValue(typed);
    return parsed["value"].is_number() && typed.find('#') == std::string_view::npos ? std::string(typed)
                                                                                    : inQuotes(typed);
}

/// The engine runs lists inside a list together, so square brackets make no difference.
std::vector<std::string> itemsInList(std::string_view typed)
{
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char c : typed) {
        depth += (c == '(') - (c == ')');
        if (c == ',' && depth == 0)
            items.emplace_back();
        else if (c != '[' && c != ']')
            items.back() += c;
    }
    if (trimmed(items.back()).empty())
        items.pop_back();
    for (auto& item : items)
        item = numberOrFormula(trimmed(item));
    return items;
}

std::string typedTextOf(const toml::node& node)
{
    if (const auto* text = node.as_string())
        return text->get();
    if (!node.is_array())
        return inlineText({node, ""});
    std::vector<std::string> items;
    for (const auto& item : *node.as_array())
        items.push_back(item.is_array() ? '[' + typedTextOf(item) + ']' : typedTextOf(item));
    return fmt::format("{}", fmt::join(items, ", "));
}

std::string tomlOfTyped(const std::string& key, std::string_view typed)
{
    constexpr std::array names{"file", "save", "init", "format", "filter", "address"};
    if (key == "normalized")
        return std::string(typed);
    if (std::ranges::count(names, key) > 0 || (key == "expect" && looksLikeFileName(typed)))
        return inQuotes(typed);
    const auto items = itemsInList(typed);
    const bool isList = key == "shape" || key == "size" || key == "values"
        || (key == "expect" && (items.size() > 1 || typed.starts_with('[')));
    return isList ? fmt::format("[{}]", fmt::join(items, ", ")) : numberOrFormula(typed);
}

} // namespace

bool looksLikeFileName(std::string_view typed)
{
    const auto ending = fs::path(typed).extension().string();
    return ending.size() > 1 && std::isalpha(static_cast<unsigned char>(ending[1])) != 0;
}

std::optional<TableText> TableText::read(const std::string& text)
{
    const auto parsed = asTomlValue(text);
    if (!parsed["value"].is_table())
        return std::nullopt;
    TableText table;
    for (const auto& [key, field] : TomlFields({*parsed.get("value"), ""}).all())
        table.m_keys.emplace_back(key, inlineText(field));
    return table;
}

bool TableText::has(const std::string& key) const
{
    return std::ranges::any_of(m_keys, [&](const auto& each) { return each.first == key; });
}

std::string TableText::typed(const std::string& key) const
{
    for (const auto& [name, value] : m_keys) {
        if (const auto parsed = name == key ? asTomlValue(value) : toml::table(); !parsed.empty()) {
            const auto text = typedTextOf(*parsed.get("value"));
            // A list of one is only the first number, where a bare number is every one.
            return key == "expect" && parsed["value"].is_array() ? '[' + text + ']' : text;
        }
    }
    return {};
}

void TableText::set(const std::string& key, std::string_view typed)
{
    if (!has(key))
        m_keys.emplace_back(key, "");
    std::ranges::find_if(m_keys, [&](const auto& each) { return each.first == key; })->second =
        tomlOfTyped(key, trimmed(typed));
}

void TableText::remove(const std::string& key)
{
    std::erase_if(m_keys, [&](const auto& each) { return each.first == key; });
}

std::string TableText::text() const
{
    std::vector<std::string> parts;
    for (const auto& [key, value] : m_keys)
        parts.push_back(fmt::format("{} = {}", key, value));
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

std::string TableText::summary() const
{
    const auto nameOfFile = [this](const char* key) { return fs::path(typed(key)).filename().string(); };
    const auto extents = has("shape") ? "shape" : "size";
    std::vector parts{has(extents) ? '[' + typed(extents) + ']' : typed("count"),
                      typed("format"),
                      typed("filter"),
                      typed("address"),
                      has("fill") ? "all " + typed("fill") : "",
                      typed("init") == "iota" ? "0, 1, 2…" : typed("init"),
                      std::string(has("values") ? "a list" : ""),
                      nameOfFile("file"),
                      std::string(has("expect") ? "checked" : "")};
    std::erase(parts, "");
    return fmt::format("{}{}", fmt::join(parts, "; "), has("save") ? " → " + nameOfFile("save") : "");
}

bool TableText::operator==(const TableText& other) const
{
    return std::ranges::is_permutation(m_keys, other.m_keys);
}

} // namespace leash::ui
