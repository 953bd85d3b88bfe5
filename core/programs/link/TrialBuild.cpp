#include "core/programs/link/TrialBuild.h"

#include "core/base/Folders.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/programs/link/LayerSettings.h"

#include <csignal>

namespace leash {

std::optional<TrialBuild::Result> TrialBuild::run(Duration limit) const
{
    const auto start = Clock::now();
    const auto [ending, output, errors] = capture({.program = folders::helper("gpuleash-builder"),
                                                   .environment = withoutLayer(currentEnvironment()),
                                                   .ownSession = true},
                                                  pack(*this), limit);
    if (ending && ending->succeeded())
        return Json::from_msgpack(output).get<Result>();
    if (ending && ending->code == cannotReachDevice)
        return std::nullopt;

    if (ending && (ending->signal == SIGTERM || ending->signal == SIGKILL))
        throw Error(ExitStatus::BuildFailed, "its compiler was stopped");

    const auto outcome = !ending      ? BuildOutcome::Timeout
        : ending->code == outOfMemory ? BuildOutcome::Memory
                                      : BuildOutcome::Crash;
    return Result{{optionLine(options), outcome, Clock::now() - start},
                  "its compiler " + FailedAttempt{.outcome = outcome, .limit = limit}.whatCompilerDid()
                      + (outcome == BuildOutcome::Crash ? " (" + ending->describe() + ")" : "")};
}

} // namespace leash
