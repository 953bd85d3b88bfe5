#pragma once

#include <string>
#include <vector>

namespace leash {

/// Build options, sorted by who reads them.
struct BuildOptions {
    struct Definition {
        std::string name;
        std::string value;
        bool undefines = false;
    };

    explicit BuildOptions(const std::vector<std::string>& words);

    bool has(std::string_view flag) const;

    /// Warnings about code that the user did not write must not become errors.
    std::vector<std::string> flagsForTwin() const;

    std::vector<Definition> definitions;
    std::vector<std::string> includeFolders;
    std::vector<std::string> compilerFlags; // all that is left to say once the source has been preprocessed
};

/// As a driver takes them.
std::string optionLine(const std::vector<std::string>& words);

} // namespace leash
