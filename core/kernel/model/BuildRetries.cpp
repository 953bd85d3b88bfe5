#include "core/kernel/model/BuildRetries.h"

#include "core/base/Cache.h"
#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash {

std::string FailedAttempt::whatCompilerDid() const
{
    const std::string earlier = isRemembered ? " in an earlier run" : "";
    switch (outcome) {
    case BuildOutcome::Timeout: return "did not finish within " + formatDuration(limit) + earlier;
    case BuildOutcome::Crash: return "crashed" + earlier;
    case BuildOutcome::Memory: return "took over " + formatBytes(buildMemoryLimit()) + " of memory" + earlier;
    default: return "rejected it" + earlier;
    }
}

bool FailedAttempt::wouldRecurWithin(Duration newLimit) const
{
    return outcome != BuildOutcome::Timeout
        || (newLimit <= limit && std::chrono::system_clock::now().time_since_epoch() - when < 1h);
}

std::optional<BuildStep> BuildRetries::step(const Source& source) const
{
    if (failures.size() == 1 && failures[0].attempt.step == BuildStep::AsWritten && source.hasDroppableUnrolling)
        return BuildStep::NoUnrolling;
    for (const auto step : allBuildSteps) {
        if (!failureOf({step}) && (step != BuildStep::NoUnrolling || source.hasLoops))
            return step;
    }
    return std::nullopt;
}

const FailedAttempt* BuildRetries::failureOf(const Attempt& attempt) const
{
    const auto found = std::ranges::find(failures, attempt, &FailedAttempt::attempt);
    return found == failures.end() ? nullptr : &*found;
}

void BuildRetries::recall(std::string_view key, Duration limit)
{
    const auto stored = cache::find(key);
    if (!stored || !failures.empty())
        return;
    Json::from_msgpack(*stored).get_to(*this);
    for (auto& failure : failures)
        failure.isRemembered = true;
    if (!std::ranges::all_of(failures, [&](const FailedAttempt& failure) { return failure.wouldRecurWithin(limit); }))
        failures.clear();
}

void BuildRetries::remember(std::string_view key) const
{
    if (!failures.empty() || cache::find(key))
        cache::store(key, pack(*this));
}

std::string BuildRetries::attempts() const
{
    std::string lines;
    for (const auto& failure : failures) {
        // An option that the driver does not take was no attempt.
        if (failure.outcome == BuildOutcome::Error && failure.details.empty())
            continue;
        const auto& [step, kernel, level] = failure.attempt;
        lines += fmt::format("\n  {}{}: the compiler {}", describe(step),
                             level == Protection::Whole ? "" : fmt::format(", rewritten for {}", nameOf(level)),
                             failure.whatCompilerDid());
    }
    return lines;
}

Finding BuildRetries::finding(std::optional<BuildStep> worked, const SourceLine& kernel,
                              const std::optional<Remark>& cause) const
{
    const auto verdict = worked
        ? fmt::format("so the kernel was built {}, and may round differently", describe(*worked))
        : "and no variant of the source builds";
    return {"slow-build",
            !worked,
            {cause ? cause->where : kernel,
             fmt::format("the driver's compiler {}, {}{}", failures.front().whatCompilerDid(), verdict,
                         cause ? ". The likely cause: " + cause->text : "")}};
}

} // namespace leash
