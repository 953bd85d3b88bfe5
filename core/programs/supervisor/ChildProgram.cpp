#include "core/programs/supervisor/ChildProgram.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace leash {
namespace {

/// In a forked child. Returns errno if it fails.
int become(std::vector<std::string>& words, const Environment& environment, const fs::path& folder)
{
    clearenv();
    for (const auto& [name, value] : environment)
        setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    if (folder.empty() || chdir(folder.c_str()) == 0)
        execvp(arguments[0], arguments.data());
    return errno;
}

std::vector<pid_t> descendantsOf(pid_t ancestor)
{
    std::multimap<pid_t, pid_t> children;
    for (const fs::path& folder : fs::directory_iterator("/proc")) {
        const auto pid = parseNumber<pid_t>(folder.filename().string());
        if (const auto status = pid ? ProcessStatus::of(*pid) : std::nullopt)
            children.emplace(status->parent, *pid);
    }
    std::vector found{ancestor};
    for (std::size_t i = 0; i < found.size(); ++i) {
        for (auto [child, end] = children.equal_range(found[i]); child != end; ++child)
            found.push_back(child->second);
    }
    found.erase(found.begin());
    return found;
}

} // namespace

ChildProgram::ChildProgram(std::vector<std::string> words, const Environment& environment, const fs::path& folder)
{
    sigemptyset(&m_handled);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCHLD})
        sigaddset(&m_handled, signal);
    sigset_t inheritedMask;
    sigprocmask(SIG_BLOCK, &m_handled, &inheritedMask);
    const auto inheritedOnChild = std::signal(SIGCHLD, SIG_DFL);
    // Processes that the program orphans stay ours to find.
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    std::array<int, 2> ends{};
    const auto parent = getpid();
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw systemError("cannot start the program");
    const FileDescriptor failure(ends[0]);
    m_pid = fork();
    if (const FileDescriptor toParent(ends[1]); m_pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGCHLD, inheritedOnChild);
        sigprocmask(SIG_SETMASK, &inheritedMask, nullptr);
        const int error = getppid() == parent ? become(words, environment, folder) : ESRCH;
        toParent.write(error == ENOENT ? "not found" : lowercase(std::strerror(error)));
        _exit(error == ENOENT ? 127 : 126);
    }
    if (m_pid < 0)
        throw systemError("cannot start the program");
    if (const auto why = failure.readRest().value_or(""); !why.empty())
        m_whyNotStarted = fmt::format("cannot run {}: {}", words[0], why);
}

std::optional<Ending> ChildProgram::waitFor(Duration duration)
{
    const timespec limit{duration / 1s, (duration % 1s).count()};
    siginfo_t received{};
    const int signal = sigtimedwait(&m_handled, &received, &limit);
    // What the terminal sends has reached the whole group, and what the program sends was meant for us.
    if (signal > 0 && signal != SIGCHLD && received.si_code != SI_KERNEL && received.si_pid != m_pid && !m_ending)
        kill(m_pid, signal);
    reap();
    return m_ending;
}

bool ChildProgram::signalAll(int signal)
{
    reap();
    const auto descendants = descendantsOf(getpid());
    for (const auto pid : descendants)
        kill(pid, signal);
    return !descendants.empty();
}

void ChildProgram::reap()
{
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG | __WNOTHREAD)) > 0;) {
        if (pid == m_pid)
            m_ending = Ending::ofWaitStatus(status);
    }
}

void dieOf(int signal)
{
    // Our own core would overwrite the program's.
    prctl(PR_SET_DUMPABLE, 0);
    std::fflush(nullptr);
    std::signal(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    raise(signal);
    _exit(128 + signal);
}

} // namespace leash
