#pragma once

#include "core/jobs/file/Plan.h"
#include "core/kernel/findings/KnownLaunch.h"

namespace leash {

/// The first launch of each step, as the checks take it.
std::vector<KnownLaunch> knownLaunchesOf(const Plan& plan);

} // namespace leash
