#pragma once

#include "core/base/DeviceInfo.h"
#include "core/base/Process.h"

namespace leash {

/// The cache's key for anything that a device's compiler has a say in. Beside `subject`, it covers all that can change
/// a build: the device, its driver and extensions, the variables that drivers read, and our own rewriter.
std::string compilerKey(const DeviceInfo& device, std::string_view subject);

/// Reads the environment for all keys until the next call. A program may change it at any time, so the layer does this
/// on the program's thread, and never on one of its own.
void noteCompilerSurroundings();

/// Whether a driver may take build options from this variable.
bool addsBuildOptions(const Environment::value_type& variable);

} // namespace leash
