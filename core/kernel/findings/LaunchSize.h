#pragma once

#include "core/base/DeviceInfo.h"
#include "core/kernel/model/Geometry.h"

namespace leash {

/// Why the device would refuse this local size, with sizes that would work.
std::optional<std::string> faultOfLocalSize(const Geometry& geometry, const Signature& kernel,
                                            const DeviceInfo& device);

} // namespace leash
