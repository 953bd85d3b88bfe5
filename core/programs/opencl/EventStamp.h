#pragma once

#include "core/cap/pacer/Stamp.h"
#include "core/cutting/driver/OpenCl.h"

#include <functional>
#include <memory>

namespace leash::layer {

/// Each of these is null if there is no event. A mark is any command that is not a launch.
std::unique_ptr<Stamp> stampOfMark(cl::Event event);
std::unique_ptr<Stamp> stampOfLaunch(cl::Event event, std::function<void(Duration took)> onTimed);

} // namespace leash::layer
