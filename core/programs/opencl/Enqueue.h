#pragma once

#include "core/programs/opencl/LaunchCall.h"

namespace leash::layer {

/// Answers one of the program's launches. A short one goes as it is, a long one is cut, and one that cannot be cut
/// goes whole. Whatever is wrong with the call itself is left for the driver to say.
cl_int enqueue(LaunchCall call);

} // namespace leash::layer
