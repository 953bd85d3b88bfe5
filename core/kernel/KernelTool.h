#pragma once

#include "core/kernel/Analysis.h"

namespace leash {

/// Asks the kernel tool, a process of its own, since Clang must not meet a driver's LLVM and can hang or crash.
/// If it does, the reply says so as an error.
ToolReply askKernelTool(const ToolRequest& request);

/// The tool's side of the conversation.
ToolRequest decodeRequest(std::string_view bytes);
std::string encodeReply(const ToolReply& reply);

} // namespace leash
