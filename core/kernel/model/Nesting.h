#pragma once

#include <optional>
#include <string_view>

namespace leash {

/// Compilers recurse once for each operator of an expression and each `else` of a chain, and limit only brackets.
constexpr unsigned deepestNesting = 20'000;

/// The line at which a source, as it is written, goes deeper than that.
std::optional<unsigned> findTooDeepNesting(std::string_view source);

} // namespace leash
