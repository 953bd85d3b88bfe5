#pragma once

#include "core/cut/Builds.h"
#include "core/job/JobFile.h"
#include "core/opencl/Compiler.h"
#include "core/run/FailedTwins.h"
#include "core/run/Reporter.h"

namespace leash {

/// A job's source and its builds.
class Program : public Builds {
public:
    /// Throws if neither Clang nor the driver can read the source.
    Program(const JobFile& job, const Device& device, const FailedTwins& failedTwins, Reporter& reporter);

    const std::vector<Signature>& signatures() const { return m_reply.signatures; }
    const Analysis& analysisOf(const std::string& kernel) const override { return m_reply.analyses.at(kernel); }
    std::optional<cl::Kernel> kernel(const std::string& name, Protection protection) override;
    const std::string& lastComplaint() const override { return m_lastComplaint; }

private:
    void askAboutSource();
    void fallBackOnDriver();
    const cl::Program& original();
    Compiler::Build noted(Compiler::Build built);

    Compiler m_compiler;
    const FailedTwins& m_failedTwins;
    Reporter& m_reporter;
    ToolRequest m_request;
    ToolReply m_reply;
    std::optional<cl::Program> m_original;
    std::map<std::pair<std::string, Protection>, std::optional<cl::Program>> m_twins;
    std::string m_lastComplaint;
};

} // namespace leash
