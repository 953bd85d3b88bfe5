#pragma once

#include "core/base/Files.h"

/// A file that we write among the user's own ends with a comment that has its checksum. While that holds, it is ours to
/// replace or delete.
namespace leash::always {

enum class Author { Nobody, Us, UsAndThenTheUser, TheUser };

Author authorOf(const fs::path& file);
void writeSealed(const fs::path& file, const std::string& text);
std::string withoutSeal(std::string text);

} // namespace leash::always
