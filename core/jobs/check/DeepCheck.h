#pragma once

#include "core/jobs/check/CheckOrder.h"
#include "core/jobs/file/Plan.h"
#include "core/jobs/runner/JobSource.h"

namespace leash {

/// Runs a few groups of each step under Oclgrind. Adds what that finds and is not in `result` yet, and what it has
/// not covered.
void checkDeeply(const CheckOrder& order, const JobSource& source, const Plan& plan, const DeviceInfo& device,
                 CheckResult& result);

} // namespace leash
