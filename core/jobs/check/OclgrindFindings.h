#pragma once

#include "core/jobs/check/OclgrindLog.h"
#include "core/jobs/check/Simulation.h"

namespace leash {

/// One of Oclgrind's messages in our own words, with the ids that its work-items have in the real launch. Nothing, for
/// one that is not about a line of the kernel, or that only the simulation has caused.
std::optional<Finding> findingOf(const OclgrindMessage& message, const Simulation& simulation, const Geometry& geometry,
                                 std::string_view source);

} // namespace leash
