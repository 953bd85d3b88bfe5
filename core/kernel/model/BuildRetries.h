#pragma once

#include "core/base/Protection.h"
#include "core/kernel/model/BuildSteps.h"
#include "core/kernel/model/Finding.h"

namespace leash {

enum class BuildOutcome { Ok, Error, Timeout, Crash, Memory };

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
    BuildOutcome outcome = BuildOutcome::Error; // Ok if it was not made, as it would have needed --force
    Duration limit{};
    std::string details;
    bool isRemembered = false; // from an earlier run
    Duration when = std::chrono::system_clock::now().time_since_epoch();

    /// "crashed", "did not finish within 30 s in an earlier run".
    std::string whatCompilerDid() const;

    /// A compiler may have run out of time only because the machine was busy, so after an hour it gets another try.
    bool wouldRecurWithin(Duration newLimit) const;
};

/// Says at which step a source is to be built next, from the attempts that have failed, for jobs and wrapped programs
/// alike. At each step the levels of protection are tried from the top, so a kernel is changed for the compiler's sake
/// only when the compiler cannot manage it as it was written.
struct BuildRetries {
    struct Source {
        bool hasLoops = true;
        bool hasDroppableUnrolling = false; // the likelier cause then, and a smaller loss than protection
    };

    std::vector<FailedAttempt> failures;

    /// Nothing once all have failed.
    std::optional<BuildStep> step(const Source& source) const;

    const FailedAttempt* failureOf(const Attempt& attempt) const;

    /// Takes up the failures of an earlier run, unless this one has its own or may do better.
    void recall(std::string_view key, Duration limit);
    void remember(std::string_view key) const;

    /// What was tried, each after a line break.
    std::string attempts() const;

    /// For a source that did not build as it was written. `worked` is absent if no step did.
    Finding finding(std::optional<BuildStep> worked, const SourceLine& kernel,
                    const std::optional<Remark>& cause) const;
};

NLOHMANN_JSON_SERIALIZE_ENUM(BuildOutcome,
                             {{BuildOutcome::Ok, "ok"},
                              {BuildOutcome::Error, "error"},
                              {BuildOutcome::Timeout, "timeout"},
                              {BuildOutcome::Crash, "crash"},
                              {BuildOutcome::Memory, "memory"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attempt, step, kernel, level)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FailedAttempt, attempt, outcome, limit, details, isRemembered, when)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildRetries, failures)

} // namespace leash
