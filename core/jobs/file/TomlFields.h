#pragma once

#include "core/jobs/file/JobFile.h"

#include <toml++/toml.h>

#include <algorithm>

/// Reading TOML so that every value, and every complaint, knows where it was written.
namespace leash {

/// A node of the file with its key. A node that an option made has that option for its source's path.
struct TomlField {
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
class TomlFields {
public:
    explicit TomlFields(const TomlField& owner)
        : m_prefix(owner.key.empty() ? "" : owner.key + '.')
        , m_table(owner.node.as_table())
    {
        if (!m_table)
            throw owner.error("this must be a table");
    }

    template <class Read>
    auto take(std::string_view key, Read read) -> std::optional<decltype(read(std::declval<TomlField>()))>
    {
        m_known.push_back(key);
        const auto* node = m_table->get(key);
        return node ? std::optional(read(TomlField{*node, m_prefix + std::string(key)})) : std::nullopt;
    }

    /// In the order in which they were written.
    std::vector<std::pair<std::string, TomlField>> all() const
    {
        std::multimap<toml::source_position, toml::const_table_iterator> ordered;
        for (auto it = m_table->cbegin(); it != m_table->cend(); ++it)
            ordered.emplace(it->first.source().begin, it);
        std::vector<std::pair<std::string, TomlField>> fields;
        for (const auto& [position, it] : ordered)
            fields.emplace_back(it->first.str(), TomlField{it->second, m_prefix + std::string(it->first.str())});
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

Name readName(const TomlField& field);
bool readFlag(const TomlField& field);
Amount readAmount(const TomlField& field);

/// Lists inside the list, such as the vectors of a buffer, are run together.
Amounts readAmounts(const TomlField& field);

/// toml++ would print a table's or a list's contents over several lines.
std::string inlineText(const TomlField& field);

/// toml++ limits the nesting of brackets, but recurses without limit on a.b.c…
void checkDepthOfKeys(std::string_view text, const std::string& place);

} // namespace leash
