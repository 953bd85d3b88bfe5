#pragma once

#include "core/cut/Builds.h"
#include "core/kernel/Launch.h"
#include "core/layer/Origin.h"

namespace leash::layer {

/// One kernel of the program's on one device: what the kernel tool makes of it, and its twins, which are built on first
/// need. Both are cached, by source, options, device, driver and our own build.
class Twins : public Builds {
public:
    /// Throws, with the reason, if the kernel's source is unknown or cannot be read.
    Twins(std::shared_ptr<Site> site, cl_program original, const Origin& origin, const std::string& name);

    Site& site() const { return *m_site; }
    const Signature& signature() const { return m_signature; }
    const Analysis& analysis() const { return m_analysis; }

    /// Says which local size the twins that are asked for next will run with.
    void expect(const Size3& local);

    /// Has the supervisor check a launch, unless an earlier run has.
    void check(const Launch& launch) const;

    const Analysis& analysisOf(const std::string& /*kernel*/) const override { return m_analysis; }
    std::optional<cl::Kernel> kernel(const std::string& name, Protection protection) override;
    const std::string& lastComplaint() const override { return m_lastComplaint; }

private:
    std::optional<cl::Program> build(Protection protection);

    std::shared_ptr<Site> m_site;
    cl_program m_original; // alive for as long as one of its launches is
    std::string m_written;
    ToolRequest m_request;
    Signature m_signature;
    Analysis m_analysis;
    std::optional<Size3> m_localSize;
    std::map<std::pair<Protection, std::optional<Size3>>, std::optional<cl::Program>> m_programs;
    std::string m_lastComplaint;
};

} // namespace leash::layer
