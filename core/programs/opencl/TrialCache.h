#pragma once

#include "core/base/Process.h"
#include "core/programs/link/TrialBuild.h"

namespace leash::layer {

/// Runs a trial build, unless its result is remembered, and reports it. Nothing if the helper cannot reach the device.
std::optional<TrialBuild::Result> resultOf(const TrialBuild& trial);

/// Whether a driver may take build options from this variable.
bool changesBuilds(const Environment::value_type& variable);

/// A key for what depends on `subject`, the device, its driver and our own build.
std::string cacheKeyFor(const DeviceInfo& device, std::string_view subject);

} // namespace leash::layer
