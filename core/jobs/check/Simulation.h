#pragma once

#include "core/base/DeviceInfo.h"
#include "core/jobs/check/CheckOrder.h"
#include "core/jobs/file/Plan.h"
#include "core/kernel/model/Analysis.h"

namespace leash {

/// One run of a few groups of each step, in a process that has Oclgrind for its driver.
struct Simulation {
    CheckOrder order;
    DeviceInfo device; // the real one, for which the job is planned
    DeviceMacros macros;
    std::optional<std::uint64_t> bufferBytes; // if given, buffers are cut to this, and the last group is left out

    static constexpr std::uint64_t memoryLimit = 2UL << 30;

    /// Among Oclgrind's messages, a line that starts with this gives the number of the step that begins.
    static constexpr std::string_view stepMark = "gpuleash step ";

    /// And this line says that the step has been built, and is launched.
    static constexpr std::string_view launchMark = "gpuleash launch";

    /// The groups that are run, side by side in the first dimension.
    std::vector<Size3> groupsOf(const Geometry& geometry) const;

    void run() const;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Simulation, order, device, macros, bufferBytes)

} // namespace leash
