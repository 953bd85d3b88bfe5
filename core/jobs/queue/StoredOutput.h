#pragma once

#include "core/base/Files.h"

/// Bounds the file that a detached job prints to, by giving up its middle.
namespace leash::storedOutput {

constexpr off_t mostBytes = 8 << 20;

/// While the job runs. It frees the middle's room on the disk and moves nothing, so the job can append meanwhile.
void hollow(const fs::path& path);

/// Once the job has ended. It joins the two ends with a note between them.
void trim(const fs::path& path);

} // namespace leash::storedOutput
