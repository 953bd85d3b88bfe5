#pragma once

#include "core/jobs/check/CheckOrder.h"

namespace leash {

/// Checks a job as its runner would. The driver is asked about the device and its macros, and is given nothing to run.
CheckResult checkJob(const CheckOrder& order);

} // namespace leash
