#pragma once

#include "core/base/DeviceInfo.h"
#include "core/kernel/checker/Comparisons.h"

namespace leash::checker {

/// Warns of a range that is vastly larger than the part of it that has work to do, and of a launch of hours.
void findOversize(const Evidence& evidence, const DeviceInfo& device, Findings& findings);

} // namespace leash::checker
