#pragma once

#include "core/programs/opencl/WrappedObjects.h"

#include <functional>

namespace leash::layer {

/// Does one of the program's own builds, and tells the supervisor, who can then warn of one that does not end.
cl_int reportedBuild(const char* options, const std::function<cl_int()>& build);

/// What --guard-builds makes of a source that the driver's compiler cannot be trusted with.
struct GuardedBuild {
    std::optional<BuildVariant> variant; // the first that builds
    std::string log;                     // what was tried
};

/// Tries a build in a helper. Nothing if the compiler gets through it, with or without errors.
std::optional<GuardedBuild> guardBuild(const DeviceContext& deviceContext, const ProgramOrigin::Unit& unit);

} // namespace leash::layer
