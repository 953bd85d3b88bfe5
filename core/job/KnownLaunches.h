#pragma once

#include "core/check/KnownLaunch.h"
#include "core/job/Plan.h"

namespace leash {

/// The first launch of each step, as the checks take it.
std::vector<KnownLaunch> knownLaunchesOf(const Plan& plan);

} // namespace leash
