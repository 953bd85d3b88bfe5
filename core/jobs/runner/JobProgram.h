#pragma once

#include "core/cutting/dispatch/Builds.h"
#include "core/jobs/queue/JobRequest.h"
#include "core/jobs/runner/JobReporter.h"
#include "core/jobs/runner/JobSource.h"

namespace leash {

/// A job's source and its builds.
class JobProgram : public Builds {
public:
    /// Throws if neither Clang nor the driver can read the source.
    JobProgram(const JobFile& job, const JobRequest& request, const Device& device, JobReporter& reporter);

    const JobSource& source() const { return m_source; }

    /// Runs `build`, which asks for kernels, and again at the next step for as long as that could help.
    void buildWithRetries(const std::function<void()>& build);

    /// Tells the report if the source was not built as it was written.
    void reportRetries(const SourceLine& kernel);

    /// Once the builds have worked, for later jobs.
    void rememberRetries() const { m_retries.remember(m_retriesKey); }

    Attempt attemptFor(const std::string& name, Protection protection) const;

    const Analysis& analysisOf(const std::string& kernel) const override { return m_source.reply.analyses.at(kernel); }
    std::optional<cl::Kernel> kernel(const std::string& name, Protection protection) override;
    const std::string& lastComplaint() const override { return m_lastComplaint; }

private:
    /// The driver rejects what a step has made of the source.
    struct StepRejected : Error {
        using Error::Error;
    };

    /// Throws, with the attempts, if none is left.
    BuildStep step() const;
    Error exhausted() const;

    DeviceMacros macros(const std::vector<std::string>& names);
    void fallBackOnDriver();
    const cl::Program& original();
    Compiler::Build noted(Compiler::Build built);

    Compiler m_compiler;
    JobReporter& m_reporter;
    JobSource m_source;
    BuildRetries& m_retries;
    std::string m_retriesKey;
    bool m_hasDroppableUnrolling;
    std::optional<cl::Program> m_original;
    std::map<std::pair<std::string, Protection>, std::optional<cl::Program>> m_twins;
    std::string m_lastComplaint;
};

} // namespace leash
