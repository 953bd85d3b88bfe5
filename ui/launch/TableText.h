#pragma once

#include <optional>
#include <string>
#include <vector>

namespace leash::ui {

/// An entry such as `{ count = "n", save = "v.npy" }`, whose keys are typed one by one, without TOML's quotes.
class TableText {
public:
    /// Nothing unless the text is a table.
    static std::optional<TableText> read(const std::string& text);

    bool has(const std::string& key) const;

    /// Empty if it has no such key.
    std::string typed(const std::string& key) const;

    /// Whatever is typed makes valid TOML: what is not a number or a list is quoted.
    void set(const std::string& key, std::string_view typed);
    void remove(const std::string& key);

    /// Each with its value in TOML.
    const std::vector<std::pair<std::string, std::string>>& keys() const { return m_keys; }
    std::string text() const;

    /// "n; random; checked → v.npy".
    std::string summary() const;

    /// In whatever order.
    bool operator==(const TableText& other) const;

private:
    std::vector<std::pair<std::string, std::string>> m_keys;
};

/// Whether the text of `expect` looks like the name of a file, as opposed to numbers.
bool looksLikeFileName(std::string_view typed);

} // namespace leash::ui
