#pragma once

#include "core/kernel/model/Finding.h"

/// A running job's warnings, for whoever should not have to wait hours for its report.
namespace leash::earlyFindings {

void publish(std::uint64_t job, const std::vector<Finding>& findings);
std::vector<Finding> of(std::uint64_t job);
void withdraw(std::uint64_t job);

} // namespace leash::earlyFindings
