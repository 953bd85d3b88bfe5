#pragma once

#include <CL/opencl.hpp>

#include <string>

// Assign handles by moving them. A copy assignment whose retain fails keeps the handle, and later releases it.

namespace leash {

/// "clEnqueueNDRangeKernel failed with CL_OUT_OF_RESOURCES", and what to do about it where that is known.
std::string describe(const cl::Error& error);

} // namespace leash
