#pragma once

#include "core/jobs/results/ResultKeeper.h"

namespace leash {

/// A digest of each buffer that the job's kernels may write, by which two runs can be compared when their buffers have
/// gone. Those beyond mostKeptBytes in all have none, since reading them back would take too long.
std::map<std::string, std::optional<std::string>> digestsOfOutputs(const Plan& plan, const ResultSource& source);

} // namespace leash
