#pragma once

#include "core/kernel/model/Analysis.h"

namespace leash::rewriter {

/// All that the kernel tool does.
ToolReply answer(const ToolRequest& request);

} // namespace leash::rewriter
