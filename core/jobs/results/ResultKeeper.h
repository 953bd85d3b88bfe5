#pragma once

#include "core/jobs/file/Plan.h"
#include "core/jobs/results/KeptResults.h"

namespace leash {

/// The buffers of a finished job, wherever they are.
struct ResultSource {
    /// Elements of one of the plan's memories. An image is asked for whole.
    std::function<Array(std::size_t memory, std::uint64_t first, std::uint64_t count)> read;
    std::map<std::size_t, Verification> verifications;
};

/// Of one job. Buffers beyond it keep only their summaries.
constexpr std::uint64_t mostKeptBytes = 1ULL << 30;

/// Whether any kernel is given this memory as one that it can write.
bool mayBeWritten(const Plan& plan, std::size_t memory);

/// Stores a job's buffers for the window, those that its kernels may write first, and drops the oldest jobs' results.
void keepResults(JobId job, const Plan& plan, const ResultSource& source);

} // namespace leash
