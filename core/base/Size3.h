#pragma once

#include <array>
#include <cstdint>

namespace leash {

/// An extent in each of a launch's three dimensions.
using Size3 = std::array<std::uint64_t, 3>;

} // namespace leash
