#pragma once

#include "core/job/JobFile.h"
#include "core/kernel/Protection.h"
#include "core/opencl/Compiler.h"
#include "core/run/FailedTwins.h"
#include "core/run/Reporter.h"

namespace leash {

/// A job's source: what the kernel tool made of it, and its builds at each level of protection.
class Program {
public:
    /// Throws if neither Clang nor the driver can read the source.
    Program(const JobFile& job, const Device& device, const FailedTwins& failedTwins, Reporter& reporter);

    const std::vector<Signature>& signatures() const { return m_reply.signatures; }
    const Analysis& analysisOf(const std::string& kernel) const { return m_reply.analyses.at(kernel); }

    /// A new kernel object; nothing if the driver rejects the twin. If it rejects the source itself, this throws.
    std::optional<cl::Kernel> kernel(const std::string& name, Protection protection);

    /// The first thing that the driver said against a twin.
    const std::string& lastComplaint() const { return m_lastComplaint; }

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
