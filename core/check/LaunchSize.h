#pragma once

#include "core/device/DeviceInfo.h"
#include "core/kernel/Geometry.h"

namespace leash {

/// Why the device would refuse this local size, with sizes that would work.
std::optional<std::string> faultOfLocalSize(const Geometry& geometry, const Signature& kernel,
                                            const DeviceInfo& device);

} // namespace leash
