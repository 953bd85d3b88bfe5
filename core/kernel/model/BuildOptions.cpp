#include "core/kernel/model/BuildOptions.h"

#include <algorithm>

namespace leash {

BuildOptions::BuildOptions(const std::vector<std::string>& words)
{
    for (auto word = words.begin(); word != words.end(); ++word) {
        const auto flag = word->substr(0, 2);
        if (flag != "-D" && flag != "-U" && flag != "-I") {
            compilerFlags.push_back(*word);
            continue;
        }
        const auto operand = word->size() == 2 && word + 1 != words.end() ? *++word : word->substr(2);
        const auto equals = operand.find('=');
        if (flag == "-I")
            includeFolders.push_back(operand);
        else if (equals == std::string::npos)
            definitions.push_back({operand, "1", flag == "-U"});
        else
            definitions.push_back({operand.substr(0, equals), operand.substr(equals + 1)});
    }
}

bool BuildOptions::has(std::string_view flag) const
{
    return std::ranges::find(compilerFlags, flag) != compilerFlags.end();
}

std::vector<std::string> BuildOptions::flagsForTwin() const
{
    auto flags = compilerFlags;
    std::erase(flags, "-Werror");
    return flags;
}

std::string optionLine(const std::vector<std::string>& words)
{
    std::string line;
    for (const auto& word : words) {
        line += line.empty() ? "" : " ";
        // ROCm wants each option to begin with its dash, and takes quotes only around the whole of an operand.
        if (word.find(' ') == std::string::npos)
            line += word;
        else if (word.starts_with("-D") || word.starts_with("-I"))
            line += word.substr(0, 2) + " \"" + word.substr(2) + '"';
        else
            line += '"' + word + '"';
    }
    return line;
}

} // namespace leash
