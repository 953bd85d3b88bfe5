#pragma once

#include "core/jobs/queue/JobRequest.h"
#include "core/jobs/report/Report.h"

namespace leash::cli {

/// Prints a job's findings, and returns them as a report with the command's exit status.
Report checkJob(const JobRequest& request, bool isDeep, bool asJson);

} // namespace leash::cli
