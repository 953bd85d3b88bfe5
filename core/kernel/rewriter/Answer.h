#pragma once

#include "core/kernel/model/Analysis.h"

namespace leash::rewrite {

/// All that the kernel tool does.
ToolReply answer(const ToolRequest& request);

} // namespace leash::rewrite
