#pragma once

#include <string_view>

/// Just enough of C's spelling to look at a source that is not to be given to Clang.
namespace leash {

/// Where the first line ends that no backslash continues.
std::size_t endOfLine(std::string_view text);

/// The comment, quoted literal, word or single character with which a text begins. It must not be empty.
std::string_view firstToken(std::string_view text);

} // namespace leash
