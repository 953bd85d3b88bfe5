#pragma once

#include "core/base/DeviceInfo.h"
#include "core/jobs/report/Report.h"

namespace leash {

/// A build in a helper process, where a compiler that hangs or crashes cannot take a wrapped program with it.
struct TrialBuild {
    DeviceInfo device;
    std::string source;
    std::vector<std::string> options;
    bool isLean = false;      // see Compiler::buildLean
    bool triesLaunch = false; // its one kernel takes only values and pointers, so it can be enqueued, never to run
    std::optional<Size3> localSize; // to compile for as well, on a driver that does so for each
    std::string step = BuildReport().step;

    struct Result {
        BuildReport report;
        std::string log;
        std::string binary;
    };

    /// The helper's exit statuses.
    static constexpr int cannotReachDevice = 3;
    static constexpr int outOfMemory = 4;

    /// Nothing if only the program itself can reach the device.
    std::optional<Result> run(Duration limit) const;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialBuild, device, source, options, isLean, triesLaunch, localSize, step)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialBuild::Result, report, log, binary)

} // namespace leash
