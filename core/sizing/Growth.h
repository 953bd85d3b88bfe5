#pragma once

namespace leash {

/// No dispatch is larger than this many times one that has been measured.
constexpr double fastestGrowth = 4;

} // namespace leash
