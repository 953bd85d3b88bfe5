#pragma once

#include <optional>
#include <string>
#include <vector>

namespace leash {

/// What a command line gives an interpreter to run: "train.py" of `env A=1 python3 -u train.py --epochs 3`, or the
/// module after `-m`. Nothing for any other program, or for code that is on the line itself.
std::optional<std::string> scriptOf(const std::vector<std::string>& words);

/// The place of the program in a command line that may begin with `env` and its settings.
std::size_t programPlaceIn(const std::vector<std::string>& words);

} // namespace leash
