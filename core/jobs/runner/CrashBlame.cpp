#include "core/jobs/runner/CrashBlame.h"

#include <array>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <span>

namespace leash::crashBlame {
namespace {

pthread_t enqueuer;

/// Drivers compile inside the call that enqueues, or on a thread of their own with LLVM on its stack.
void onFault(int /*signal*/)
{
    std::array<void*, 32> frames{};
    bool isCompilers = pthread_equal(pthread_self(), enqueuer) != 0;
    for (void* frame : std::span(frames).first(backtrace(frames.data(), frames.size()))) {
        Dl_info library{};
        isCompilers |= dladdr(frame, &library) != 0 && std::strstr(library.dli_fname, "LLVM");
    }
    const int ending = isCompilers ? SIGABRT : SIGSEGV;
    std::signal(ending, SIG_DFL);
    std::raise(ending);
}

} // namespace

void watch()
{
    // The first call loads the unwinder, which a signal handler must not.
    void* frame = nullptr;
    backtrace(&frame, 1);
    enqueuer = pthread_self();
    std::signal(SIGSEGV, onFault);
}

void stop()
{
    std::signal(SIGSEGV, SIG_DFL);
}

} // namespace leash::crashBlame
