#include "core/jobs/runner/Checkpoint.h"

#include "core/base/Text.h"

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attempt, step, kernel, level)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FailedAttempt, attempt, outcome, limit, details, isRemembered)

std::string FailedAttempt::whatCompilerDid() const
{
    switch (outcome) {
    case BuildReport::Outcome::Timeout: return "did not finish within " + formatDuration(limit);
    case BuildReport::Outcome::Crash: return "crashed";
    case BuildReport::Outcome::Memory: return fmt::format("took over {} of memory", formatBytes(buildMemoryLimit()));
    default: return "rejected it";
    }
}

const FailedAttempt* Checkpoint::failureOf(const Attempt& attempt) const
{
    const auto found = std::ranges::find(failures, attempt, &FailedAttempt::attempt);
    return found == failures.end() ? nullptr : &*found;
}

void to_json(Json& json, const Checkpoint& checkpoint)
{
    json = {{"failures", checkpoint.failures},
            {"current", checkpoint.current},
            {"stepsDone", checkpoint.stepsDone},
            {"loop", checkpoint.loop}};
}

void from_json(const Json& json, Checkpoint& checkpoint)
{
    json.at("failures").get_to(checkpoint.failures);
    json.at("current").get_to(checkpoint.current);
    json.at("stepsDone").get_to(checkpoint.stepsDone);
    json.at("loop").get_to(checkpoint.loop);
}

} // namespace leash
