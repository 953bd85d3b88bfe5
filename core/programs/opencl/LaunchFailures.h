#pragma once

#include "core/programs/opencl/Driver.h"

// A driver need not stop the commands behind a failed event, and they would hand over half a result as a whole one. So
// when a cut launch fails, each queue of its context keeps the error until the program next sees a command of it end.

namespace leash::layer {

void failQueuesOf(cl_context context, cl_int failure);

/// Returns CL_SUCCESS if the program has already been told all that there is.
cl_int takeFailure(cl_command_queue queue);

/// The same, for the queue of an event that has completed.
cl_int takeFailure(cl_event event);

} // namespace leash::layer
