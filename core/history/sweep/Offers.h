#pragma once

#include "core/base/DeviceInfo.h"
#include "core/history/sweep/Axis.h"

namespace leash::sweep {

struct Offer {
    Axis axis;
    std::string values; // worth trying, as parseValues takes them
};

/// A job's scalar arguments, the macros that its options define or its source has a default for, and its local size.
std::vector<Offer> offersFor(const JobRequest& request, const DeviceInfo& device);

} // namespace leash::sweep
