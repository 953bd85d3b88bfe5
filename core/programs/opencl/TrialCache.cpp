#include "core/programs/opencl/TrialCache.h"

#include "core/base/Cache.h"
#include "core/kernel/model/BuildSteps.h"
#include "core/kernel/model/CompilerKey.h"
#include "core/programs/opencl/Isolation.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {

std::optional<TrialBuild::Result> resultOf(const TrialBuild& trial)
{
    const auto limit = session().layerSettings().buildTimeout;
    const auto key = compilerKey(trial.device, fmt::format("trial within {} of {}", limit.count(), pack(trial)));
    // A compiler that runs out of time may only have met with a busy machine, unless it does so twice running.
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    bool hasTimedOutLately = false;
    if (const auto cached = cache::find(key)) {
        const auto memory = Json::from_msgpack(*cached);
        auto earlier = memory.at("result").get<TrialBuild::Result>();
        hasTimedOutLately = now - memory.at("when").get<Duration>() < timeoutIsBelievedFor;
        if (earlier.report.outcome != BuildReport::Outcome::Timeout || (hasTimedOutLately && memory.at("isRepeated")))
            return earlier;
    }

    std::optional<TrialBuild::Result> result;
    withUnseenChildren([&] { result = trial.run(limit); });
    if (result) {
        result->report.step = trial.step;
        session().report({.builds = {result->report}});
        cache::store(key, pack({{"result", *result}, {"when", Duration(now)}, {"isRepeated", hasTimedOutLately}}));
    }
    return result;
}

} // namespace leash::layer
