#pragma once

#include "core/jobs/queue/Spool.h"
#include "core/jobs/runner/JobReporter.h"

namespace leash {

/// Runs a job in this process, from its file to its saved results, and leaves how it went in the reporter.
void runJob(const JobRecord& record, Board& board, std::size_t seat, JobReporter& reporter);

} // namespace leash
