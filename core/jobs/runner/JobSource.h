#pragma once

#include "core/cutting/driver/Compiler.h"
#include "core/jobs/file/JobFile.h"
#include "core/kernel/model/BuildSteps.h"
#include "core/kernel/model/Finding.h"

namespace leash {

/// A job's source, and what the kernel tool makes of it.
struct JobSource {
    using MacroOracle = std::function<DeviceMacros(const std::vector<std::string>& names)>;

    JobSource(const JobFile& job, const DeviceInfo& device);

    /// Fills in the reply. If the device cannot say what its macros are, that is among the reply's errors.
    void read(const MacroOracle& ask);

    /// The source as the user wrote it, or as the step changes that.
    Compiler::Build build(const Compiler& compiler, BuildStep step) const;

    /// Given that the driver has rejected the source with this log.
    std::vector<Finding> compileErrors(std::string_view log) const;

    std::string name() const { return fs::path(request.path).filename(); }

    ToolRequest request;
    ToolReply reply;
};

} // namespace leash
