#pragma once

#include "core/base/DeviceInfo.h"
#include "core/jobs/file/Evaluator.h"
#include "core/kernel/model/Geometry.h"

namespace leash {

/// A step's sizes, checked against the kernel and the device.
Geometry geometryOf(const Step& step, const Signature& kernel, const DeviceInfo& device, Evaluator& evaluator);

} // namespace leash
