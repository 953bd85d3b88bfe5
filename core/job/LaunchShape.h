#pragma once

#include "core/device/DeviceInfo.h"
#include "core/job/Evaluator.h"
#include "core/kernel/Geometry.h"

namespace leash {

/// A step's sizes, checked against the kernel and the device.
Geometry geometryOf(const Step& step, const Signature& kernel, const DeviceInfo& device, Evaluator& evaluator);

/// A local size of at most `mostItems` that divides the range. Drivers choose afresh for each dispatch, so we must.
Size3 chooseLocal(const Size3& global, const DeviceInfo& device, std::uint64_t mostItems);

} // namespace leash
