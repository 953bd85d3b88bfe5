#pragma once

#include "core/base/DeviceInfo.h"

namespace leash {

/// The largest divisor of `number` that is no more than `limit`.
std::uint64_t largestDivisor(std::uint64_t number, std::uint64_t limit);

/// A local size of at most `mostItems` that divides the range. Drivers choose afresh for each dispatch, so we must.
Size3 chooseLocal(const Size3& global, const DeviceInfo& device, std::uint64_t mostItems);

} // namespace leash
