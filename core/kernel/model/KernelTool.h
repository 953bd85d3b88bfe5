#pragma once

#include "core/kernel/model/Analysis.h"

namespace leash {

/// Asks the kernel tool, a process of its own, since Clang must not meet a driver's LLVM and can hang or crash.
/// If it does, the reply says so as an error.
ToolReply askKernelTool(const ToolRequest& request);

/// Changes with every build of the tool, which a version number does not.
const std::string& kernelToolStamp();

/// The conversation's bytes.
std::string encode(const ToolRequest& request);
std::string encode(const ToolReply& reply);
ToolRequest decodeRequest(std::string_view bytes);
ToolReply decodeReply(std::string_view bytes);

} // namespace leash
