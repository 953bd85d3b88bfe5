#pragma once

#include <CL/opencl.hpp>

#include <string>

namespace leash {

/// "clEnqueueNDRangeKernel failed with CL_OUT_OF_RESOURCES", and what to do about it where that is known.
std::string describe(const cl::Error& error);

} // namespace leash
