#pragma once

#include "core/kernel/checker/Walker.h"

namespace leash::checker {

/// Walks the work-items at which a fault is likeliest to show, for about so many steps in all: the corners of the
/// range, neighbours in a group and across groups, ids near the arguments and near powers of two, both sides of each
/// place where the kernel starts to behave differently, and then whole groups. A small launch is walked whole.
std::vector<Walk> walkWitnesses(Walker& walker, const KnownLaunch& launch, std::int64_t steps);

} // namespace leash::checker
