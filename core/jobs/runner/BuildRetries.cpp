#include "core/jobs/runner/BuildRetries.h"

#include "core/base/Folders.h"
#include "core/kernel/findings/Check.h"

namespace leash {
namespace {

using Outcome = BuildReport::Outcome;

std::string lineFor(const FailedAttempt& failure)
{
    const auto& [step, kernel, level] = failure.attempt;
    return fmt::format("\n  {}{}: the compiler {}{}", describe(step),
                       level == Protection::Whole ? "" : fmt::format(", rewritten for {}", nameOf(level)),
                       failure.whatCompilerDid(), failure.isRemembered ? " in an earlier run" : "");
}

} // namespace

BuildRetries::BuildRetries(const JobSource& source, const JobRequest& request, JobReporter& reporter)
    : m_source(source)
    , m_request(request)
    , m_reporter(reporter)
    , m_checkpoint(reporter.checkpoint())
{
}

BuildStep BuildRetries::step() const
{
    // The pragmas are then the likelier cause, and doing without them costs less than doing without protection.
    const auto& failures = m_checkpoint.failures;
    if (failures.size() == 1 && failures[0].attempt.step == BuildStep::AsWritten && !m_request.cut.exact
        && hasUnrollHints(m_source.request.source))
        return BuildStep::NoUnrolling;

    for (const auto step : allBuildSteps) {
        if (!m_checkpoint.failureOf({step}) && (step != BuildStep::NoUnrolling || m_source.reply.hasLoops))
            return step;
    }
    throw exhausted();
}

void BuildRetries::endStep(Outcome outcome, std::string details)
{
    m_checkpoint.failures.push_back({.attempt = {step()}, .outcome = outcome, .details = std::move(details)});
}

bool BuildRetries::hasLostTwin() const
{
    return std::ranges::any_of(m_checkpoint.failures,
                               [&](const FailedAttempt& failure) { return failure.attempt.step == step(); });
}

Error BuildRetries::exhausted() const
{
    std::error_code ignored;
    fs::remove(m_memory, ignored);
    const auto& failures = m_checkpoint.failures;
    if (const auto refused = std::ranges::find(failures, Outcome::Ok, &FailedAttempt::outcome);
        refused != failures.end())
        return {ExitStatus::Rejected, "{}", refused->details};

    std::string attempts;
    std::string lastWords;
    for (const auto& failure : failures) {
        // An option that the driver does not take was no attempt.
        if (failure.outcome != Outcome::Error || !failure.details.empty())
            attempts += lineFor(failure);
        if (failure.outcome == Outcome::Crash)
            lastWords = "\nthe last crash: " + failure.details;
    }
    const auto cause = likelyCauseOfSlowBuild(m_source.request);
    auto& findings = m_reporter.report().findings;
    if (cause && std::ranges::count(findings, "slow-build", &Finding::id) == 0)
        findings.push_back({"slow-build", false, *cause});
    const bool wasSlow = std::ranges::count(failures, Outcome::Timeout, &FailedAttempt::outcome) > 0;
    return {ExitStatus::BuildFailed,
            "the driver could not build {}:{}{}{}\n{}",
            m_source.name(),
            attempts,
            lastWords,
            cause ? "\nthe likely cause is at " + cause->full() : "",
            wasSlow ? "Simplify the kernel, or raise --build-timeout" : "Simplify the kernel, or try another driver"};
}

void BuildRetries::recall(const DeviceInfo& device)
{
    // A twin holds all that the source includes.
    auto identity = fmt::format("{}\n{}\n{}\n{}\n{}\n{} {} {}\n{}", GPULEASH_VERSION, device.platform, device.name,
                                device.driverVersion, fmt::join(m_source.request.options, " "), m_request.cut.force,
                                m_request.cut.exact, nameOf(m_request.cut.mostProtection), m_source.request.source);
    for (const auto& [kernel, analysis] : m_source.reply.analyses)
        identity += analysis.rangeTwin.value_or(kernel);
    m_memory = folders::cache() / fmt::format("attempts-{:016x}.json", std::hash<std::string>{}(identity));

    Checkpoint earlier;
    try {
        Json::parse(tryReadFile(m_memory).value_or("")).get_to(earlier);
    } catch (const Json::exception&) {
        return;
    }
    std::error_code gone;
    const bool isOld = fs::file_time_type::clock::now() - fs::last_write_time(m_memory, gone) > timeoutIsBelievedFor;
    const bool mayDoBetter = std::ranges::any_of(earlier.failures, [&](const FailedAttempt& failure) {
        return failure.outcome == Outcome::Timeout && (isOld || failure.limit < m_request.buildTimeout);
    });
    if (mayDoBetter || !m_checkpoint.failures.empty())
        return;
    m_checkpoint.failures = earlier.failures;
    for (auto& failure : m_checkpoint.failures)
        failure.isRemembered = true;
}

/// A cache that cannot be written only costs the next run its attempts.
void BuildRetries::remember() const
try {
    if (m_checkpoint.failures.empty())
        fs::remove(m_memory);
    else if (!std::ranges::all_of(m_checkpoint.failures, &FailedAttempt::isRemembered))
        replaceFile(m_memory, dump(m_checkpoint));
} catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch)
}

void BuildRetries::announce(const SourceLine& kernel) const
{
    if (step() == BuildStep::AsWritten)
        return;
    const auto& first = m_checkpoint.failures.front();
    const auto cause = likelyCauseOfSlowBuild(m_source.request);
    auto& findings = m_reporter.report().findings;
    std::erase_if(findings, [&](const Finding& finding) {
        return cause && finding.id == "slow-build" && finding.remark.where.text() == cause->where.text();
    });
    findings.push_back(
        {"slow-build",
         false,
         {cause ? cause->where : kernel,
          fmt::format("the driver's compiler {}{}, so the kernel was built {}, and may round differently{}",
                      first.whatCompilerDid(), first.isRemembered ? " in an earlier run" : "", describe(step()),
                      cause ? ". The likely cause: " + cause->text : "")}});
}

} // namespace leash
