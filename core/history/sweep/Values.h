#pragma once

#include <string>
#include <vector>

namespace leash::sweep {

/// As many as the spool keeps of ended jobs.
constexpr std::size_t mostValues = 200;

/// Reads values between commas, where brackets and quotes hold theirs together. Each can be a range: "32..1024"
/// doubles, "1..1000x10" multiplies and "0..100+25" adds. A value that comes twice counts once.
std::vector<std::string> parseValues(std::string_view text);

} // namespace leash::sweep
