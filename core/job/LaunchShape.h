#pragma once

#include "core/device/DeviceInfo.h"
#include "core/job/Evaluator.h"
#include "core/kernel/Geometry.h"

namespace leash {

/// A step's sizes, checked against the kernel and the device.
Geometry geometryOf(const Step& step, const Signature& kernel, const DeviceInfo& device, Evaluator& evaluator);

} // namespace leash
