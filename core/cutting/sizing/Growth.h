#pragma once

#include "core/base/Time.h"

#include <algorithm>

namespace leash {

/// No dispatch is larger than this many times one that has been measured.
constexpr double fastestGrowth = 4;

/// A few slices. A slice that is long already gets less to spare, since a watchdog does not go by slices.
inline Duration slices(double count, Duration slice)
{
    return std::min(scaled(slice, count), slice + scaled(10ms, count));
}

} // namespace leash
