#pragma once

#include "core/kernel/findings/CheckRequest.h"

namespace leash {

/// A driver for the CPU keeps the private memory of a whole group on one thread's stack. If this launch's may not fit
/// there: why a crash would have happened, and what to do, as the end of a message.
std::optional<std::string> stackOverflowBy(const PrivateMemory& memory, const Geometry& geometry);

} // namespace leash
