#pragma once

#include "core/base/Files.h"

/// Where things live. The user's folders are created on first use, for the user alone.
namespace leash::folders {

fs::path config();
fs::path state();
fs::path cache();
fs::path runtime();

/// One of the programs that are installed beside this one, such as "gpuleash-worker".
fs::path helper(std::string_view name);

/// Installed data: the examples, and Clang's OpenCL header.
fs::path data();

} // namespace leash::folders
