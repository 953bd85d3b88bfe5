#pragma once

#include "core/base/Files.h"

/// Answers that are slow to work out, kept in the user's cache folder. A cache that is missing, damaged or cannot be
/// written only makes things slower.
namespace leash::cache {

/// A hash of 128 bits, in hexadecimal.
std::string digest(std::string_view bytes);

std::optional<std::string> find(std::string_view key);
void store(std::string_view key, std::string_view value);

} // namespace leash::cache
