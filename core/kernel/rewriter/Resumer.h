#pragma once

#include "core/kernel/rewriter/Source.h"

namespace leash::rewriter {

/// Makes a kernel in normal form resumable. The source that it returns still calls the plain work-item functions.
ResumableTwin makeResumable(const Source& source, const FunctionDecl* kernel, const ToolRequest& request);

} // namespace leash::rewriter
