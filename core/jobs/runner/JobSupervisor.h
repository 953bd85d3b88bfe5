#pragma once

#include "core/jobs/queue/Jobs.h"

namespace leash {

/// Runs a job in a child process and sees that it ends with a report, whatever its driver does. This process loads
/// no driver, so it can enforce the limits on builds, timeouts and cancelling, and then start the next job.
void superviseJob(JobId id, std::size_t seat);

} // namespace leash
