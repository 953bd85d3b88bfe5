#pragma once

#include "core/base/Time.h"
#include "core/job/JobFile.h"
#include "core/kernel/Protection.h"
#include "core/throttle/Cap.h"

namespace leash {

/// How launches are to be cut.
struct CutOptions {
    /// Longer dispatches come too close to a GPU's watchdog.
    static constexpr Duration longestSlice = 500ms;

    std::optional<Duration> slice; // the device's default, if absent
    bool finest = false;           // --slice min
    bool exact = false;
    bool force = false;
    Protection mostProtection = Protection::Resumable;
};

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

    std::string name() const { return file.stem(); }

    /// The `gpuleash job` command that makes the same request.
    std::string commandLine() const;
};

} // namespace leash
