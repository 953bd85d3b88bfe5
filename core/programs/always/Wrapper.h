#pragma once

#include "core/base/Files.h"

#include <set>
#include <vector>

namespace leash::always {

/// The shell script that stands in for a program. It starts the program even if GPU Leash has gone.
struct Wrapper {
    std::string name;
    fs::path program;
    fs::path gpuleash;
    std::vector<std::string> options;
    std::set<fs::path> madeFolders; // which go with the last wrapper, if they are empty then

    /// Nothing unless we wrote the file.
    static std::optional<Wrapper> read(const fs::path& file);

    std::string script() const;
};

} // namespace leash::always
