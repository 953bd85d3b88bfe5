#include "core/programs/always/Places.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "core/programs/always/Wrapper.h"

#include <unistd.h>

namespace leash::always {
namespace {

fs::path homeFolder()
{
    const char* home = std::getenv("HOME");
    if (!home || *home != '/')
        throw badInput("HOME does not name a folder, so there is no ~/.local/bin for a wrapper");
    return fs::path(home).lexically_normal();
}

} // namespace

fs::path wrappersFolder()
{
    return homeFolder() / ".local/bin";
}

fs::path dataHome()
{
    const char* folder = std::getenv("XDG_DATA_HOME");
    return folder && *folder == '/' ? fs::path(folder) : homeFolder() / ".local/share";
}

std::vector<fs::path> foldersIn(const char* variable, const char* ifUnset)
{
    const char* value = std::getenv(variable);
    std::vector<fs::path> all;
    for (const auto folder : split(value && *value ? value : ifUnset, ':'))
        all.push_back(fs::absolute(folder.empty() ? "." : folder).lexically_normal());
    return all;
}

std::vector<fs::path> programsNamed(const std::string& name)
{
    std::vector<fs::path> programs;
    for (const auto& folder : foldersIn("PATH", "/usr/local/bin:/usr/bin:/bin")) {
        if (isProgram(folder / name))
            programs.push_back(folder / name);
    }
    return programs;
}

fs::path findProgram(const std::string& word)
{
    const bool isPath = word.find('/') != std::string::npos;
    for (const auto& file : isPath ? std::vector{fs::absolute(word).lexically_normal()} : programsNamed(word)) {
        const auto wrapper = isSameFile(file.parent_path(), wrappersFolder()) ? Wrapper::read(file) : std::nullopt;
        if (auto program = wrapper ? wrapper->program : file; isProgram(program))
            return program;
    }
    return {};
}

bool isProgram(const fs::path& file)
{
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

bool isSameFile(const fs::path& first, const fs::path& second)
{
    std::error_code ignored;
    return fs::equivalent(first, second, ignored);
}

fs::path gpuleashProgram()
{
    return folders::helper(GPULEASH_HELPERS_TO_BIN "/gpuleash").lexically_normal();
}

} // namespace leash::always
