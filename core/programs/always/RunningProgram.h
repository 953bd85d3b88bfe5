#pragma once

#include "core/base/Files.h"

#include <vector>

namespace leash::always {

/// How a process was started. It cannot be leashed now, since a layer is loaded as a program starts.
struct RunningProgram {
    std::string name;
    std::vector<std::string> command;
    std::string program; // what `always` should be given for it: a name on the PATH, or else a path

    /// Nothing if there is no such process.
    static std::optional<RunningProgram> of(int pid, const fs::path& proc = "/proc");
};

} // namespace leash::always
