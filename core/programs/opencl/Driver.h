#pragma once

#include "core/cutting/driver/OpenCl.h"

#include <CL/cl_icd.h>

namespace leash::layer {

/// The next layer down, or the driver. The program's own calls are passed on through this.
///
/// Ours are made by their usual names, which inside the layer lead here too rather than back to the loader.
extern cl_icd_dispatch driver;

/// Marks this thread as one of the layer's own, which must keep out of the driver while it is being torn down.
void adoptThisThread();

/// For the child of a fork, which has none of them.
void forgetOurThreads();

/// Holds our threads at their next call of the driver, and returns once none is in one.
void parkOurThreads();

/// Returns whether they were parked.
bool unparkOurThreads();

/// Answers a clGet…Info call.
cl_int answerQuery(const void* answer, std::size_t answerSize, std::size_t room, void* value, std::size_t* sizeReturn);

} // namespace leash::layer
