#include "core/programs/opencl/TrialCache.h"

#include "core/base/Cache.h"
#include "core/kernel/model/CompilerKey.h"
#include "core/programs/guest/Isolation.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {

std::optional<TrialBuild::Result> resultOf(const TrialBuild& trial)
{
    const auto limit = session().layerSettings().buildTimeout;
    const auto key = compilerKey(trial.device, "trial of " + pack(trial));
    // Unlike a job, a program goes on with less protection, so here a timeout is believed only the second time.
    bool hasTimedOutLately = false;
    if (const auto cached = cache::find(key)) {
        const auto memory = Json::from_msgpack(*cached);
        const auto earlier = memory.at("attempt").get<FailedAttempt>();
        hasTimedOutLately = earlier.outcome == BuildOutcome::Timeout && earlier.wouldRecurWithin(limit);
        if (earlier.outcome != BuildOutcome::Timeout || (hasTimedOutLately && memory.at("isRepeated")))
            return memory.at("result").get<TrialBuild::Result>();
    }

    std::optional<TrialBuild::Result> result;
    withUnseenChildren([&] { result = trial.run(limit); });
    if (result) {
        result->report.step = trial.step;
        session().report({.builds = {result->report}});
        const FailedAttempt attempt{.outcome = result->report.outcome, .limit = limit};
        cache::store(key, pack({{"result", *result}, {"attempt", attempt}, {"isRepeated", hasTimedOutLately}}));
    }
    return result;
}

} // namespace leash::layer
