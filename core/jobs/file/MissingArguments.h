#pragma once

#include "core/jobs/file/JobFile.h"

namespace leash {

/// Throws if a step lacks its range or any of its kernel's arguments. The message names them all, and has a command
/// that gives each a value.
void checkNothingIsMissing(const JobFile& job, const Step& step, const Signature& kernel, double deviceSpeed);

} // namespace leash
