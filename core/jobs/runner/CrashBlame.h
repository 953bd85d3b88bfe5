#pragma once

/// On a CPU device, a segmentation fault in a kernel's first dispatch can be the compiler's or the kernel's own. While
/// this watches, one that is the compiler's ends the process by SIGABRT, which the supervisor puts down to the build.
namespace leash::crashBlame {

/// To be called by the thread that is about to enqueue the dispatch.
void watch();
void stop();

} // namespace leash::crashBlame
