#include "core/jobs/runner/JobProgram.h"

#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/FoundFault.h"

namespace leash {

JobProgram::JobProgram(const JobFile& job, const JobRequest& request, const Device& device, JobReporter& reporter)
    : m_compiler(device, [&reporter](const std::string& options) { reporter.beginBuild(options); })
    , m_reporter(reporter)
    , m_source(job, device.info)
    , m_retries(m_source, request, reporter)
{
    m_source.request.rewrite = true;
    m_source.read([&](const std::vector<std::string>& names) { return macros(names); });
    m_retries.recall(device.info);
    if (!m_source.reply.errors.empty())
        buildWithRetries([&] { fallBackOnDriver(); });
}

DeviceMacros JobProgram::macros(const std::vector<std::string>& names)
{
    // If the compiler has died even on the probe, that gets the one option that every driver takes.
    auto flags = BuildOptions(m_source.request.options).compilerFlags;
    if (m_retries.step() > BuildStep::NoUnrolling)
        flags = variantOf(BuildStep::NoOptimising, "", flags).options;
    m_reporter.setAttempt({m_retries.step()});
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
            m_retries.endStep(BuildReport::Outcome::Error, rejection.what());
        } catch (const Error& error) {
            // A twin that builds at a later step would make --force needless.
            if (error.status() != ExitStatus::Rejected || dynamic_cast<const FoundFault*>(&error)
                || !m_retries.hasLostTwin())
                throw;
            m_retries.endStep(BuildReport::Outcome::Ok, error.what());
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
    return {m_retries.step(), protection == Protection::Whole ? "" : name, protection};
}

std::optional<cl::Kernel> JobProgram::kernel(const std::string& name, Protection protection)
{
    m_reporter.setKernel(name, protection);
    if (protection == Protection::Whole)
        return cl::Kernel(original(), name.c_str());
    const auto attempt = attemptFor(name, protection);
    if (const auto* failure = m_reporter.checkpoint().failureOf(attempt)) {
        m_lastComplaint = fmt::format("its compiler {}{}", failure->whatCompilerDid(),
                                      failure->isRemembered ? " in an earlier run" : "");
        return std::nullopt;
    }

    const auto [twin, isNew] = m_twins.try_emplace({name, protection});
    if (isNew) {
        const auto& analysis = analysisOf(name);
        const auto [step, source, flags] = variantOf(
            attempt.step,
            protection == Protection::Range ? analysis.rangeTwin.value() : analysis.resumableTwin.value().source,
            BuildOptions(m_source.request.options).flagsForTwin());
        m_reporter.setAttempt(attempt);
        const auto built = noted(protection == Protection::Resumable ? m_compiler.buildLean(source, flags)
                                                                     : m_compiler.build(source, flags));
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
    const auto step = m_retries.step();
    m_reporter.setAttempt({step});
    const auto built = noted(m_source.build(m_compiler, step));
    if (built.program)
        return m_original.emplace(*built.program);
    if (step != BuildStep::AsWritten)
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
    if (built.hasBadOptions && m_retries.step() != BuildStep::AsWritten) {
        m_reporter.forgetBuild();
        throw StepRejected(ExitStatus::BuildFailed, "");
    }
    m_reporter.endBuild(built.program ? BuildReport::Outcome::Ok : BuildReport::Outcome::Error, built.took);
    return built;
}

} // namespace leash
