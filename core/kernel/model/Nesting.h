#pragma once

#include <optional>
#include <string_view>

namespace leash {

/// Compilers recurse once for each operator of an expression and each `else` of a chain, and limit only brackets.
constexpr unsigned deepestNesting = 20'000;

/// Each takes far more of the stack, and Clang 21 crashes before it reaches its own limit on them.
constexpr unsigned deepestParentheses = 500;

/// The line at which a source, as it is written, goes deeper than those.
std::optional<unsigned> findTooDeepNesting(std::string_view source);

} // namespace leash
