#include "core/programs/opencl/Isolation.h"

#include "core/base/Error.h"

#include <csignal>
#include <future>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace leash::layer {

void withSignalsBlocked(const std::function<void()>& work)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
    const std::unique_ptr<sigset_t, decltype(restore)> restorer(&before);
    work();
}

// The work is done by a process that shares our memory and stands in for this thread, which is suspended meanwhile.
// It has no exit signal and never execs, and that is what hides it from wait().
void withUnseenChildren(const std::function<void()>& work)
{
    constexpr std::size_t stackBytes = 4 << 20;
    std::packaged_task<void()> task(work);
    const auto standIn = [](void* argument) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGCHLD, SIG_DFL);
        (*static_cast<decltype(task)*>(argument))();
        return 0;
    };
    const auto stack = std::make_unique_for_overwrite<std::byte[]>(stackBytes);
    withSignalsBlocked([&] {
        const auto pid = clone(standIn, &stack[stackBytes], CLONE_VM | CLONE_VFORK | CLONE_FILES, &task);
        if (pid < 0)
            throw systemError("cannot start a helper");
        waitpid(pid, nullptr, __WCLONE);
    });
    auto result = task.get_future();
    task = {};
    result.get();
}

void warn(std::string_view text)
{
    const auto line = fmt::format("gpuleash: warning: {}\n", text);
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
}

} // namespace leash::layer
