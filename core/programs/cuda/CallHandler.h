#pragma once

#include "core/programs/cuda/Hooked.h"

namespace leash::layer::cuda {

/// Passes one of the program's calls on when the cap allows, and returns its result.
int handleCall(const Call& call) noexcept;

} // namespace leash::layer::cuda
