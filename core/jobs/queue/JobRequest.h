#pragma once

#include "core/base/Api.h"
#include "core/cap/ledger/Cap.h"
#include "core/cutting/sizing/CutOptions.h"
#include "core/jobs/file/JobFile.h"

namespace leash {

/// All that the user said about a job. Paths are absolute, since another process may start it from elsewhere.
struct JobRequest {
    fs::path file;
    Overrides overrides;
    std::optional<std::string> device;
    Cap cap;
    CutOptions cut;
    std::optional<Duration> timeout;
    Duration buildTimeout = 30s;
    fs::path outFolder;
    std::optional<fs::path> reportFile;
    bool keepsResults = false; // every buffer, for the window to show

    /// For `run`, in place of `file`: a program and its arguments. It starts in `outFolder`.
    std::vector<std::string> program;
    bool guardsBuilds = false;
    bool keepsDriverVersion = false;
    Apis apis = allApis();      // those that are leashed
    bool holdsGraphics = false; // Vulkan submits that draw

    std::optional<std::string> givenName;

    /// The one that it was given, or else that of its file, its script or its program.
    std::string name() const;

    /// An empty one is none. Throws unless it is a short line of text.
    void setName(std::string_view text);

    /// Those of `gpuleash job` or `gpuleash run` that differ from their defaults.
    std::vector<std::string> options() const;

    /// The `gpuleash job` or `gpuleash run` command that makes the same request.
    std::string commandLine() const;
};

/// The words as a shell reads them back.
std::string shellLineOf(const std::vector<std::string>& words);

} // namespace leash
