#pragma once

#include <functional>
#include <string_view>

/// Good manners inside somebody else's process.
namespace leash::layer {

/// Does `work` with every signal blocked, so that a thread which it starts never takes one that is meant for the
/// program.
void withSignalsBlocked(const std::function<void()>& work);

/// Does `work`, which may start helpers, in such a way that they are not the program's children: it gets no SIGCHLD
/// for them, and its wait() does not find them.
void withUnseenChildren(const std::function<void()>& work);

/// As atexit(). Our own static objects are never destroyed, since a program's threads may call us until the end.
void atExit(void (*handler)());

/// Some OpenCL drivers work through Vulkan or CUDA. If both of these hold, that work has been charged already.
bool isCalledByOpenCl();
bool isOpenClLeashed();

/// Writes a line to standard error, past the program's own buffers.
void warn(std::string_view text);

} // namespace leash::layer
