#include "core/jobs/runner/JobProgram.h"

#include "core/kernel/findings/Check.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/CompilerKey.h"
#include "core/kernel/model/FoundFault.h"

namespace leash {

JobProgram::JobProgram(const JobFile& job, const JobRequest& request, const Device& device, JobReporter& reporter)
    : m_compiler(device, [&reporter](const std::string& options) { reporter.beginBuild(options); })
    , m_reporter(reporter)
    , m_source(job, device.info)
    , m_retries(reporter.checkpoint().retries)
    , m_hasDroppableUnrolling(!request.cut.exact && hasUnrollHints(m_source.request.source))
{
    m_source.request.rewrite = true;
    m_source.read([&](const std::vector<std::string>& names) { return macros(names); });

    auto subject = fmt::format("attempts with {} {} {} {} at {}", optionLine(job.options), request.cut.force,
                               request.cut.exact, nameOf(request.cut.mostProtection), m_source.request.source);
    // A twin holds all that the source includes.
    for (const auto& [kernel, analysis] : m_source.reply.analyses)
        subject += analysis.rangeTwin.value_or(kernel);
    m_retriesKey = compilerKey(device.info, subject);
    m_retries.recall(m_retriesKey, request.buildTimeout);

    if (!m_source.reply.errors.empty())
        buildWithRetries([&] { fallBackOnDriver(); });
}

BuildStep JobProgram::step() const
{
    if (const auto next = m_retries.step({m_source.reply.hasLoops, m_hasDroppableUnrolling}))
        return *next;
    throw exhausted();
}

Error JobProgram::exhausted() const
{
    // The next job starts afresh.
    BuildRetries().remember(m_retriesKey);
    const auto& failures = m_retries.failures;
    if (const auto refused = std::ranges::find(failures, BuildOutcome::Ok, &FailedAttempt::outcome);
        refused != failures.end())
        return {ExitStatus::Rejected, "{}", refused->details};

    std::string lastWords;
    for (const auto& failure : failures) {
        if (failure.outcome == BuildOutcome::Crash)
            lastWords = "\nthe last crash: " + failure.details;
    }
    const auto cause = likelyCauseOfSlowBuild(m_source.request);
    auto& findings = m_reporter.report().findings;
    if (cause && std::ranges::count(findings, "slow-build", &Finding::id) == 0)
        findings.push_back({"slow-build", false, *cause});
    const bool wasSlow = std::ranges::count(failures, BuildOutcome::Timeout, &FailedAttempt::outcome) > 0;
    return {ExitStatus::BuildFailed,
            "the driver could not build {}:{}{}{}\n{}",
            m_source.name(),
            m_retries.attempts(),
            lastWords,
            cause ? "\nthe likely cause is at " + cause->full() : "",
            wasSlow ? "Simplify the kernel, or raise --build-timeout" : "Simplify the kernel, or try another driver"};
}

void JobProgram::reportRetries(const SourceLine& kernel)
{
    if (step() == BuildStep::AsWritten)
        return;
    const auto cause = likelyCauseOfSlowBuild(m_source.request);
    auto& findings = m_reporter.report().findings;
    std::erase_if(findings, [&](const Finding& finding) {
        return cause && finding.id == "slow-build" && finding.remark.where.text() == cause->where.text();
    });
    findings.push_back(m_retries.finding(step(), kernel, cause));
}

DeviceMacros JobProgram::macros(const std::vector<std::string>& names)
{
    // If the compiler has died even on the probe, that gets the one option that every driver takes.
    auto flags = BuildOptions(m_source.request.options).compilerFlags;
    if (step() > BuildStep::NoUnrolling)
        flags = variantOf(BuildStep::NoOptimising, "", flags).options;
    m_reporter.setAttempt({step()});
    try {
        auto answers = m_compiler.macros(names, flags);
        m_reporter.forgetBuild();
        return answers;
    } catch (const Error&) {
        m_reporter.forgetBuild();
        throw;
    }
}

void JobProgram::buildWithRetries(const std::function<void()>& build)
{
    for (;;) {
        try {
            build();
            return;
        } catch (const StepRejected& rejection) {
            m_retries.failures.push_back(
                {.attempt = {step()}, .outcome = BuildOutcome::Error, .details = rejection.what()});
        } catch (const Error& error) {
            // A twin that builds at a later step would make --force needless.
            const auto isOfThisStep = [&](const FailedAttempt& failure) { return failure.attempt.step == step(); };
            if (error.status() != ExitStatus::Rejected || dynamic_cast<const FoundFault*>(&error)
                || std::ranges::none_of(m_retries.failures, isOfThisStep))
                throw;
            m_retries.failures.push_back({.attempt = {step()}, .outcome = BuildOutcome::Ok, .details = error.what()});
        }
        m_original.reset();
        m_twins.clear();
        m_lastComplaint.clear();
    }
}

void JobProgram::fallBackOnDriver()
{
    auto& reply = m_source.reply;
    reply.signatures = signaturesOf(original(), m_compiler.device().handle);
    const auto& error = reply.errors.front();
    const auto unknownLoop = reply.hasLoops
        ? std::optional(SourceLine{m_source.request.path, std::max(error.where.line, 1U)})
        : std::nullopt;
    for (const auto& kernel : reply.signatures) {
        reply.analyses[kernel.name] = {
            .unboundedLoop = unknownLoop,
            .longLoop = unknownLoop,
            .obstacle = Remark{error.where, "only the driver's compiler accepts this source: " + error.text}};
    }
}

Attempt JobProgram::attemptFor(const std::string& name, Protection protection) const
{
    return {step(), protection == Protection::Whole ? "" : name, protection};
}

std::optional<cl::Kernel> JobProgram::kernel(const std::string& name, Protection protection)
{
    m_reporter.setKernel(name, protection);
    if (protection == Protection::Whole)
        return cl::Kernel(original(), name.c_str());
    const auto attempt = attemptFor(name, protection);
    if (const auto* failure = m_retries.failureOf(attempt)) {
        m_lastComplaint = "its compiler " + failure->whatCompilerDid();
        return std::nullopt;
    }

    const auto [twin, isNew] = m_twins.try_emplace({name, protection});
    if (isNew) {
        const auto& analysis = analysisOf(name);
        const auto variant = variantOf(attempt.step,
                                       protection == Protection::Range ? analysis.rangeTwin.value()
                                                                       : analysis.resumableTwin.value().source,
                                       BuildOptions(m_source.request.options).flagsForTwin());
        m_reporter.setAttempt(attempt);
        const auto built =
            noted(protection == Protection::Resumable ? m_compiler.buildLean(variant.source, variant.options)
                                                      : m_compiler.build(variant.source, variant.options));
        twin->second = built.program;
        m_lastComplaint = built.program ? "" : firstErrorIn(built.log);
    }
    const auto& program = twin->second;
    return program ? std::optional(cl::Kernel(*program, name.c_str())) : std::nullopt;
}

const cl::Program& JobProgram::original()
{
    if (m_original)
        return *m_original;
    m_reporter.setAttempt({step()});
    const auto built = noted(m_source.build(m_compiler, step()));
    if (built.program)
        return m_original.emplace(*built.program);
    if (step() != BuildStep::AsWritten)
        throw StepRejected(ExitStatus::BuildFailed, "{}", firstErrorIn(built.log));

    std::vector<std::string> messages;
    for (const auto& finding : m_source.compileErrors(built.log)) {
        m_reporter.report().findings.push_back(finding);
        messages.push_back(finding.remark.where.line == 0 ? built.log : finding.withSourceLine());
    }
    throw Error(ExitStatus::BuildFailed, "{} does not compile:\n{}", m_source.name(), fmt::join(messages, "\n"));
}

Compiler::Build JobProgram::noted(Compiler::Build built)
{
    if (built.hasBadOptions && step() != BuildStep::AsWritten) {
        m_reporter.forgetBuild();
        throw StepRejected(ExitStatus::BuildFailed, "");
    }
    m_reporter.endBuild(built.program ? BuildOutcome::Ok : BuildOutcome::Error, built.took);
    return built;
}

} // namespace leash
