#pragma once

#include "core/jobs/file/JobFile.h"

namespace leash {

/// A job file that says what `job` does, overrides included, when it is stored at `target`. It has the comments of the
/// file that the job was read from.
std::string jobFileText(const JobFile& job, const fs::path& target);

} // namespace leash
