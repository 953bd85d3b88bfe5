#pragma once

#include <string>
#include <vector>

namespace leash::history {

/// The lines that differ, as in a unified diff: each begins with "-", "+", or " " for context, and each run of them
/// follows a line "@@ line N". It is empty if the texts are the same.
std::vector<std::string> differenceOf(std::string_view before, std::string_view after);

} // namespace leash::history
