#include "core/jobs/file/Examples.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/base/Text.h"

#include <algorithm>

namespace leash {
namespace {

/// So that "sine_chain", "sine chain" and "N-body" all find their example.
std::string lettersOf(std::string_view name)
{
    auto letters = lowercase(name);
    std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == ' '; });
    return letters;
}

} // namespace

std::vector<Example> examples()
{
    std::vector<Example> found;
    std::error_code ignored;
    for (const fs::path& path : fs::directory_iterator(folders::data() / "kernels", ignored)) {
        if (path.extension() != ".toml")
            continue;
        const auto text = readTextFile(path);
        const auto heading = split(split(text, '\n')[0].substr(1), ':');
        found.push_back(
            {path.stem(), std::string(trimmed(heading.front())), std::string(trimmed(heading.back())), path});
    }
    std::ranges::sort(found, {},
                      [](const Example& example) { return std::pair(example.name != "sine-chain", example.title); });
    return found;
}

std::optional<Example> findExample(std::string_view name)
{
    for (const auto& example : examples()) {
        if (lettersOf(example.name) == lettersOf(name))
            return example;
    }
    return std::nullopt;
}

fs::path findJob(const std::string& fileOrExample)
{
    std::error_code ignored;
    if (fs::exists(fileOrExample, ignored) && !fs::is_directory(fileOrExample, ignored))
        return fs::absolute(fileOrExample);
    if (const auto example = findExample(fileOrExample))
        return example->path;

    std::vector<std::string> names;
    for (const auto& example : examples())
        names.push_back(example.name);
    throw badInput("'{}' is neither a file nor an example; the examples are {}", fileOrExample, fmt::join(names, ", "));
}

} // namespace leash
