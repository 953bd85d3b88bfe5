#include "core/kernel/Nesting.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace leash {
namespace {

/// The length of the comment, literal, word or single character with which `rest` begins.
std::size_t lengthOfFirstIn(std::string_view rest)
{
    const auto isInWord = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
    if (rest.starts_with("//"))
        return std::min(rest.find('\n'), rest.size());
    if (rest.starts_with("/*"))
        return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    if (rest[0] != '"' && rest[0] != '\'')
        return std::max<std::size_t>(std::ranges::find_if_not(rest, isInWord) - rest.begin(), 1);
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n')
        end += rest[end] == '\\' ? 2 : 1;
    return std::min(end + 1, rest.size());
}

/// Inside one pair of brackets.
struct NestingLevel {
    unsigned outside = 0;
    unsigned operators = 0;
    unsigned elses = 0;

    unsigned depth() const { return outside + operators + elses; }
};

} // namespace

std::optional<unsigned> findTooDeepNesting(std::string_view source)
{
    std::vector<NestingLevel> levels(1);
    bool isAfterStatement = false;
    for (auto rest = source; !rest.empty();) {
        const auto token = rest.substr(0, lengthOfFirstIn(rest));
        rest.remove_prefix(token.size());
        if (std::isspace(static_cast<unsigned char>(token[0])) || (token[0] == '/' && token.size() > 1))
            continue;
        const auto isOneOf = [&](std::string_view characters) {
            return characters.find(token[0]) != std::string_view::npos;
        };

        auto& level = levels.back();
        level.elses = token == "else" ? level.elses + 1 : isAfterStatement ? 0 : level.elses;
        level.operators = isOneOf(",;{#") ? 0 : level.operators + isOneOf("+-*/%&|^!~?=<>([");
        isAfterStatement = isOneOf(";}");
        if (level.depth() > deepestNesting)
            return 1 + std::count(source.begin(), rest.begin(), '\n');
        if (isOneOf("([{"))
            levels.push_back({.outside = level.depth()});
        else if (isOneOf(")]}") && levels.size() > 1)
            levels.pop_back();
    }
    return std::nullopt;
}

} // namespace leash
