#pragma once

#include "core/jobs/queue/JobRequest.h"

namespace leash::ui {

/// Writes a job file that makes the same launch as the request. A kernel that the user has yet to give a place is
/// copied beside it, with its headers, which are among `files`. Nothing but `target` is ever overwritten.
void saveAsJobFile(const JobRequest& request, const std::vector<fs::path>& files, const fs::path& target);

} // namespace leash::ui
