#pragma once

#include "app/cli/Arguments.h"

namespace leash::cli {

/// The options of `run`, which `always` takes too.
struct RunOptions : LeashOptions {
    bool guardsBuilds = false;
    bool keepsDriverVersion = false;
    std::vector<std::string> apis;
    bool holdsGraphics = false;
    bool isQuiet = false;

    void addTo(CLI::App& command);

    /// Throws if an option cannot be read.
    JobRequest requestFor(std::vector<std::string> program) const;
};

void addAlwaysCommand(CLI::App& app, Action& action);

} // namespace leash::cli
