#pragma once

#include "core/base/Files.h"
#include "core/base/Time.h"

#include <map>
#include <vector>

namespace leash {

using Environment = std::map<std::string, std::string>;

Environment currentEnvironment();

/// For the layer, before it starts a thread. If the program removes any of these, currentEnvironment() still has them.
void keepVariables(Environment variables);

struct Command {
    fs::path program;
    std::vector<std::string> arguments;
    std::optional<Environment> environment; // ours, if absent
    std::map<int, int> descriptors;         // the child's number → ours
    bool ownSession = false;                // out of reach of our terminal's signals
};

/// How a child process ended.
struct Ending {
    std::optional<int> code;
    std::optional<int> signal;

    static Ending ofWaitStatus(int status);

    bool succeeded() const { return code == 0; }
    std::string describe() const;
};

/// A running child, which is killed if it is still owned when this goes.
class Process {
public:
    explicit Process(const Command& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t pid() const { return m_pid; }
    void signal(int number) const;
    std::optional<Ending> waitUntil(Instant deadline);
    Ending wait();

private:
    std::optional<Ending> reap(int flags);

    pid_t m_pid = 0;
    std::optional<Ending> m_ending;
};

struct Capture {
    std::optional<Ending> ending; // absent if the time ran out
    std::string output;
    std::string errors;
};

/// Runs a command to its end on `input`.
Capture capture(Command command, std::string_view input, Duration limit);

/// Becomes the program that the first word names.
[[noreturn]] void replaceProcess(std::vector<std::string> words);

/// What /proc says of a process. Times are in ticks of the kernel's clock, usually hundredths of a second.
struct ProcessStatus {
    bool isStopped = false;
    pid_t parent = 0;
    std::uint64_t ticks = 0;
    std::uint64_t childTicks = 0; // of those that it has waited for
    std::uint64_t faults = 0;     // its own and theirs

    /// Nothing if it has gone.
    static std::optional<ProcessStatus> of(pid_t pid, const fs::path& proc = "/proc");
};

/// For a helper that answers on standard output, where drivers and kernels print too. Returns that stream, and sends
/// what is printed from now on to `instead`.
FileDescriptor takeStandardOutput(int instead);

/// A file without a name, positioned at its start.
FileDescriptor memoryFile(std::string_view contents = {});

} // namespace leash
