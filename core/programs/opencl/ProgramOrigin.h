#pragma once

#include "core/base/Error.h"
#include "core/kernel/model/Analysis.h"
#include "core/programs/opencl/DeviceContext.h"

namespace leash::layer {

/// What a program was built from for one device, in a form that no longer depends on files.
struct ProgramOrigin {
    struct Unit {
        std::string source;
        std::vector<std::string> options;
        std::string written; // where `source` has been preprocessed
    };

    std::vector<Unit> units;
    std::optional<std::string> unknownBecause;

    static ProgramOrigin unknown(std::string because) { return {.unknownBecause = std::move(because)}; }

    /// Reads what the source includes at once, since files can change or go before its first launch.
    static ProgramOrigin ofSource(const std::function<std::shared_ptr<DeviceContext>()>& deviceContext,
                                  const std::string& source, std::string_view options,
                                  const std::map<std::string, std::string>& headers = {});
    static ProgramOrigin ofLink(const std::vector<ProgramOrigin>& parts, std::string_view options);

    /// Known if the binary was once handed out under the leash.
    static ProgramOrigin ofBinary(std::string_view binary);
    void rememberAs(std::string_view binary) const;

    /// Equal for equal origins.
    std::string identity() const;

    Unit asOneUnit(const DeviceContext& deviceContext) const;

    /// The request for the kernel tool that stands for this. It throws if there is none.
    ToolRequest request(const DeviceContext& deviceContext) const;
};

/// Why a source that the driver has built cannot be cut.
Error unreadable(const Remark& error);

/// Asks the kernel tool, and the device's compiler about the macros that the tool needs, which go into the request.
ToolReply askWithMacros(const DeviceContext& deviceContext, ToolRequest& request);

} // namespace leash::layer
