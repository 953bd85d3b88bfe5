#pragma once

#include "core/base/Files.h"

#include <vector>

namespace leash {

struct Example {
    std::string name; // as `gpuleash job` takes it
    std::string title;
    std::string summary;
    fs::path path;
};

/// The jobs that ship, the sine chain first. A job file's first line is "# Title: summary".
std::vector<Example> examples();

std::optional<Example> findExample(std::string_view name);

/// The absolute path of a file, or else of the example with this name.
fs::path findJob(const std::string& fileOrExample);

} // namespace leash
