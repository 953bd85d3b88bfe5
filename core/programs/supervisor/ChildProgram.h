#pragma once

#include "core/base/Process.h"

#include <csignal>

namespace leash {

/// A user's program, run so that we stand as little as possible between it and whoever started us: it has our streams,
/// process group and terminal, gets the signals that are sent to us, and dies if we are killed.
///
/// It must be made before this process starts a thread, which would otherwise receive those signals.
class ChildProgram {
public:
    /// If the program cannot be started, it has ended with 126 or 127, as under a shell.
    ChildProgram(std::vector<std::string> words, const Environment& environment, const fs::path& folder);

    pid_t pid() const { return m_pid; }
    const std::optional<std::string>& whyNotStarted() const { return m_whyNotStarted; }

    /// Passes signals on for this long, or until the program has ended.
    std::optional<Ending> waitFor(Duration duration);

    /// Signals the program and all that descend from it. Returns whether there were any.
    bool signalAll(int signal);

private:
    void reap();

    sigset_t m_handled{};
    pid_t m_pid = 0;
    std::optional<Ending> m_ending;
    std::optional<std::string> m_whyNotStarted;
};

/// Ends this process by a signal, such as the one that ended the program, so that a shell sees that.
[[noreturn]] void dieOf(int signal);

} // namespace leash
