#include "core/programs/always/RunningProgram.h"

#include "core/base/Text.h"
#include "core/jobs/queue/Script.h"
#include "core/programs/always/Places.h"

#include <fstream>

namespace leash::always {
namespace {

bool isScript(const fs::path& file)
{
    std::string start(2, '\0');
    std::ifstream(file).read(start.data(), std::ssize(start));
    return start == "#!";
}

/// A script that can be started by itself, rather than its interpreter, which would leash every other script too.
fs::path fileBehind(const fs::path& process, const std::vector<std::string>& command)
{
    std::error_code hidden;
    if (const auto script = scriptOf(command)) {
        if (auto file = (fs::read_symlink(process / "cwd", hidden) / *script).lexically_normal();
            isProgram(file) && isScript(file))
            return file;
    }
    // The kernel says so of a program that has been upgraded since it started.
    const std::string file = fs::read_symlink(process / "exe", hidden);
    return file.substr(0, file.rfind(" (deleted)"));
}

} // namespace

std::optional<RunningProgram> RunningProgram::of(int pid, const fs::path& proc)
{
    const auto process = proc / std::to_string(pid);
    const auto name = tryReadFile(process / "comm");
    if (!name)
        return std::nullopt;
    RunningProgram running{std::string(trimmed(*name))};
    auto line = tryReadFile(process / "cmdline").value_or("");
    line.erase(line.find_last_not_of('\0') + 1);
    for (const auto word : split(line.empty() ? running.name : line, '\0'))
        running.command.emplace_back(word);

    const auto file = fileBehind(process, running.command);
    running.program = file.empty() ? running.name : file.string();
    for (const std::string each : {file.filename(), fs::path(running.command.front()).filename()}) {
        // What is on the PATH is often a script that starts the real program from elsewhere.
        const auto found = each.empty() ? fs::path() : findProgram(each);
        if (isSameFile(found, file) || (!found.empty() && each == file.filename() && isScript(found)))
            running.program = each;
    }
    return running;
}

} // namespace leash::always
