#pragma once

#include "core/kernel/rewriter/Source.h"

namespace leash::rewriter {

/// The source without the functions, types and tables that the kernel does not need, and with its lines as they were.
/// This spares every later pass and the driver their time, and takes out whatever else calls the kernel or its helpers,
/// which are about to get more parameters.
std::string prunedFor(const Source& source, const FunctionDecl* kernel);

} // namespace leash::rewriter
