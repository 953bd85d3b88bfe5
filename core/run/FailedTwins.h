#pragma once

#include "core/kernel/Protection.h"

#include <map>
#include <string>

namespace leash {

/// The twins, by kernel and level, on which the driver's compiler hung or crashed earlier in this job, and how.
using FailedTwins = std::map<std::pair<std::string, Protection>, std::string>;

} // namespace leash
