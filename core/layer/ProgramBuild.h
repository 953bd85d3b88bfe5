#pragma once

#include "core/layer/Driver.h"

#include <functional>

namespace leash::layer {

/// Does one of the program's own builds, and tells the supervisor, who can then warn of one that does not end.
cl_int reportedBuild(const char* options, const std::function<cl_int()>& build);

} // namespace leash::layer
