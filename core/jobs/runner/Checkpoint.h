#pragma once

#include "core/jobs/report/Report.h"
#include "core/kernel/model/BuildSteps.h"

namespace leash {

/// One use of the driver's compiler, the first dispatch included.
struct Attempt {
    BuildStep step = BuildStep::AsWritten;
    std::string kernel; // of a twin
    Protection level = Protection::Whole;

    bool operator==(const Attempt&) const = default;
};

/// At the level `whole`, it ends its step.
struct FailedAttempt {
    Attempt attempt;
    BuildReport::Outcome outcome =
        BuildReport::Outcome::Error; // Ok if it was not made, as it would have needed --force
    Duration limit{};
    std::string details;
    bool isRemembered = false; // from an earlier job

    /// "crashed", "did not finish within 30 s".
    std::string whatCompilerDid() const;
};

/// What a runner leaves to its supervisor and to the next runner, should a compiler be the end of it.
struct Checkpoint {
    std::vector<FailedAttempt> failures;
    Attempt current;
    std::size_t stepsDone = 0; // of the job, whose output has been passed on
    std::string loop;          // where the current step spends its time, as the end of a message

    const FailedAttempt* failureOf(const Attempt& attempt) const;
};

void to_json(Json& json, const Checkpoint& checkpoint);
void from_json(const Json& json, Checkpoint& checkpoint);

} // namespace leash
