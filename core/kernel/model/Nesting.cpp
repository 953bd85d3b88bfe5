#include "core/kernel/model/Nesting.h"

#include "core/kernel/model/Tokens.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace leash {
namespace {

/// Inside one pair of brackets.
struct NestingLevel {
    unsigned outside = 0;
    unsigned operators = 0;
    unsigned elses = 0;
    unsigned parentheses = 0; // around it, within its block

    unsigned depth() const { return outside + operators + elses; }
};

} // namespace

std::optional<unsigned> findTooDeepNesting(std::string_view source)
{
    std::vector<NestingLevel> levels(1);
    bool isAfterStatement = false;
    for (auto rest = source; !rest.empty();) {
        const auto token = firstToken(rest);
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
        if (level.depth() > deepestNesting || level.parentheses > deepestParentheses)
            return 1 + std::count(source.begin(), rest.begin(), '\n');
        if (isOneOf("([{"))
            levels.push_back({.outside = level.depth(), .parentheses = isOneOf("{") ? 0 : level.parentheses + 1});
        else if (isOneOf(")]}") && levels.size() > 1)
            levels.pop_back();
    }
    return std::nullopt;
}

} // namespace leash
