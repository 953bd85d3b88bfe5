#pragma once

#include "core/programs/link/TrialBuild.h"

namespace leash::layer {

/// Runs a trial build, unless its result is remembered, and reports it. Nothing if the helper cannot reach the device.
std::optional<TrialBuild::Result> resultOf(const TrialBuild& trial);

} // namespace leash::layer
