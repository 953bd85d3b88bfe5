#include "core/programs/guest/Isolation.h"

#include "core/base/Error.h"
#include "core/programs/link/LayerSettings.h"

#include <csignal>
#include <dlfcn.h>
#include <execinfo.h>
#include <future>
#include <link.h>
#include <sched.h>
#include <span>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int __real___cxa_atexit(void (*handler)(void*), void* argument, void* library);

/// The linker sends a layer's own static objects here.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/)
{
    return 0;
}
// NOLINTEND(readability-identifier-naming)

namespace leash::layer {
namespace {

/// Or in the loader. A program that is merely linked to one finds these calls too, but in another library.
bool isInOpenClDriver(void* address)
{
    Dl_info caller{};
    void* library = dladdr(address, &caller) ? dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (!library)
        return false;
    Dl_info owner{};
    const bool isDriver = std::ranges::any_of(
        std::array{"clIcdGetPlatformIDsKHR", "clGetExtensionFunctionAddress"},
        [&](const char* name) { return dladdr(dlsym(library, name), &owner) && owner.dli_fbase == caller.dli_fbase; });
    dlclose(library);
    dlerror();
    return isDriver;
}

} // namespace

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

void atExit(void (*handler)())
{
    __real___cxa_atexit(reinterpret_cast<void (*)(void*)>(handler), nullptr, nullptr);
}

bool isCalledByOpenCl()
{
    std::array<void*, 64> callers{};
    const auto depth = static_cast<std::size_t>(backtrace(callers.data(), callers.size()));
    return std::ranges::any_of(std::span(callers).first(depth), isInOpenClDriver);
}

bool isOpenClLeashed()
{
    const auto isOurLayer = [](dl_phdr_info* library, std::size_t, void*) {
        return std::string_view(library->dlpi_name).ends_with(openClLayerFile) ? 1 : 0;
    };
    return dl_iterate_phdr(isOurLayer, nullptr) != 0;
}

void warn(std::string_view text)
{
    const auto line = fmt::format("gpuleash: warning: {}\n", text);
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
}

} // namespace leash::layer
