#include "core/base/Process.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace leash {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& words)
{
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (auto& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

Environment& keptVariables()
{
    static Environment variables;
    return variables;
}

std::string contentsOf(const FileDescriptor& file)
{
    lseek(file.number(), 0, SEEK_SET);
    return file.readRest().value_or("");
}

} // namespace

Environment currentEnvironment()
{
    Environment environment;
    // It is null after clearenv().
    for (char** entry = environ; entry && *entry; ++entry) {
        if (char* equals = std::strchr(*entry, '='))
            environment.emplace(std::string(*entry, equals), equals + 1);
    }
    environment.insert(keptVariables().begin(), keptVariables().end());
    return environment;
}

void keepVariables(Environment variables)
{
    keptVariables() = std::move(variables);
}

Ending Ending::ofWaitStatus(int status)
{
    return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.code = WEXITSTATUS(status)};
}

std::string Ending::describe() const
{
    return signal ? lowercase(strsignal(*signal)) : fmt::format("exit status {}", code.value_or(0));
}

Process::Process(const Command& command)
{
    auto arguments = command.arguments;
    arguments.insert(arguments.begin(), command.program);
    std::vector<std::string> variables;
    for (const auto& [name, value] : command.environment.value_or(currentEnvironment()))
        variables.push_back(fmt::format("{}={}", name, value));

    // Copies with high numbers, so that placing one descriptor cannot close another that is still to be placed.
    std::vector<FileDescriptor> copies;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [theirs, ours] : command.descriptors) {
        copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, 16));
        posix_spawn_file_actions_adddup2(&actions, copies.back().number(), theirs);
    }

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | (command.ownSession ? POSIX_SPAWN_SETSID : 0));

    const int error = posix_spawnp(&m_pid, command.program.c_str(), &actions, &attributes, pointersTo(arguments).data(),
                                   pointersTo(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        errno = error;
        throw systemError(fmt::format("cannot start {}", command.program.string()));
    }
}

Process::~Process()
{
    signal(SIGKILL);
    reap(0);
}

void Process::signal(int number) const
{
    if (!m_ending)
        kill(m_pid, number);
}

std::optional<Ending> Process::waitUntil(Instant deadline)
{
    const auto start = Clock::now();
    while (!reap(WNOHANG) && Clock::now() < deadline)
        std::this_thread::sleep_for(std::clamp<Duration>((Clock::now() - start) / 32, 500us, 20ms));
    return m_ending;
}

Ending Process::wait()
{
    return reap(0).value_or(Ending{});
}

std::optional<Ending> Process::reap(int flags)
{
    int status = 0;
    if (m_ending || TEMP_FAILURE_RETRY(waitpid(m_pid, &status, flags)) == 0)
        return m_ending;
    m_ending = Ending::ofWaitStatus(status);
    return m_ending;
}

Capture capture(Command command, std::string_view input, Duration limit)
{
    const auto in = memoryFile(input);
    const auto out = memoryFile();
    const auto errors = memoryFile();
    command.descriptors.insert(
        {{STDIN_FILENO, in.number()}, {STDOUT_FILENO, out.number()}, {STDERR_FILENO, errors.number()}});
    const auto ending = Process(command).waitUntil(Clock::now() + limit);
    return {ending, contentsOf(out), contentsOf(errors)};
}

void replaceProcess(std::vector<std::string> words)
{
    execv(words.at(0).c_str(), pointersTo(words).data());
    throw systemError(fmt::format("cannot start {}", words[0]));
}

std::optional<ProcessStatus> ProcessStatus::of(pid_t pid, const fs::path& proc)
{
    // "pid (name) state parent …", where the name can hold anything.
    const auto line = tryReadFile(proc / std::to_string(pid) / "stat").value_or("");
    const auto fields = split(trimmed(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
    if (fields.size() < 15)
        return std::nullopt;
    const auto at = [&](std::size_t field) { return parseNumber<std::uint64_t>(fields[field]).value_or(0); };
    return ProcessStatus{.isStopped = lowercase(fields[0]) == "t",
                         .parent = static_cast<pid_t>(at(1)),
                         .ticks = at(11) + at(12),
                         .childTicks = at(13) + at(14),
                         .faults = at(7) + at(8) + at(9) + at(10)};
}

FileDescriptor takeStandardOutput(int instead)
{
    FileDescriptor output(dup(STDOUT_FILENO));
    dup2(instead, STDOUT_FILENO);
    return output;
}

FileDescriptor memoryFile(std::string_view contents)
{
    FileDescriptor file(memfd_create("gpuleash", MFD_CLOEXEC));
    if (!file || !file.write(contents))
        throw systemError("cannot create a temporary file in memory");
    lseek(file.number(), 0, SEEK_SET);
    return file;
}

} // namespace leash
