#include "core/jobs/queue/Script.h"

#include "core/base/Files.h"

#include <algorithm>
#include <map>
#include <set>

namespace leash {
namespace {

struct Interpreter {
    std::set<std::string_view> takeValues; // options whose value is the next word
    std::string_view codeLetters;          // of the options that are followed by code
};

const Interpreter* interpreterOf(const fs::path& program)
{
    static const Interpreter python{{"-W", "-X"}, "c"};
    static const Interpreter shell{{"-o", "-O"}, "cs"};
    static const std::map<std::string, Interpreter> all{
        {"python", python},
        {"pypy", python},
        {"sh", shell},
        {"bash", shell},
        {"dash", shell},
        {"zsh", shell},
        {"fish", shell},
        {"perl", {{"-I"}, "eE"}},
        {"ruby", {{"-I", "-r"}, "e"}},
        {"lua", {{"-l"}, "e"}},
        {"luajit", {{"-l"}, "e"}},
        {"node", {{"-r", "--require"}, "ep"}},
        {"julia", {{"-t", "-p", "-L", "--threads"}, "eE"}},
        {"Rscript", {{}, "e"}},
        {"java", {{"-cp", "-classpath", "--class-path"}}},
        {"wine", {}},
    };
    // Without its version, as in python3.11.
    const std::string name = program.filename();
    const auto found = all.find(name.substr(0, name.find_last_not_of("0123456789.") + 1));
    return found == all.end() ? nullptr : &found->second;
}

} // namespace

std::size_t programPlaceIn(const std::vector<std::string>& words)
{
    if (words.empty() || fs::path(words.front()).filename() != "env")
        return 0;
    std::size_t place = 1;
    while (place < words.size() && (words[place].starts_with('-') || words[place].find('=') != std::string::npos))
        place += words[place] == "-u" || words[place] == "-C" ? 2 : 1;
    return place < words.size() ? place : 0;
}

std::optional<std::string> scriptOf(const std::vector<std::string>& words)
{
    auto place = programPlaceIn(words);
    const auto* interpreter = words.empty() ? nullptr : interpreterOf(words[place]);
    while (interpreter && ++place < words.size()) {
        const auto& word = words[place];
        if (!word.starts_with('-'))
            return word;
        // Letters can be joined, as in `bash -ec`.
        const bool isLetter = !word.starts_with("--");
        if (word == "-" || word == "--eval"
            || (isLetter && interpreter->codeLetters.find(word.back()) != std::string_view::npos))
            break;
        place += interpreter->takeValues.contains(word) ? 1 : 0;
    }
    return std::nullopt;
}

} // namespace leash
