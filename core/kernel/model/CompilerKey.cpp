#include "core/kernel/model/CompilerKey.h"

#include "core/base/Cache.h"
#include "core/kernel/model/KernelTool.h"

#include <fmt/format.h>

#include <mutex>

namespace leash {
namespace {

/// Of the loader and its layers, PoCL, Oclgrind, Mesa, ROCm and Intel's runtime. One too many only costs a rebuild.
constexpr std::array driverPrefixes{"OPENCL_", "OCL_", "POCL_", "OCLGRIND_", "RUSTICL_", "CLOVER_",
                                    "MESA_",   "AMD_", "HSA_",  "GPU_",      "IGC_",     "NEO"};

std::mutex surroundingsMutex;
std::optional<std::string> notedSurroundings;

std::string readSurroundings()
{
    std::string surroundings;
    for (const auto& variable : currentEnvironment()) {
        const auto hasPrefix = [&](const char* prefix) { return variable.first.starts_with(prefix); };
        if (std::ranges::any_of(driverPrefixes, hasPrefix) || addsBuildOptions(variable))
            surroundings += fmt::format("{}={}\n", variable.first, variable.second);
    }
    return surroundings;
}

} // namespace

std::string compilerKey(const DeviceInfo& device, std::string_view subject)
{
    const std::scoped_lock lock(surroundingsMutex);
    return cache::digest(fmt::format("{}\n{}\n{}", kernelToolStamp(), device.compilerIdentity(),
                                     notedSurroundings ? *notedSurroundings : readSurroundings()))
        + cache::digest(subject);
}

void noteCompilerSurroundings()
{
    const std::scoped_lock lock(surroundingsMutex);
    notedSurroundings = readSurroundings();
}

bool addsBuildOptions(const Environment::value_type& variable)
{
    return variable.first.find("BUILD_OPTIONS") != std::string::npos || variable.first.ends_with("BUILD_FLAGS");
}

} // namespace leash
