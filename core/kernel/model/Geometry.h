#pragma once

#include "core/kernel/model/Signature.h"

namespace leash {

constexpr std::uint64_t volumeOf(const Size3& size)
{
    return size[0] * size[1] * size[2];
}

/// The shape of a launch. Unused dimensions have size 1 and offset 0.
struct Geometry {
    unsigned dimensions = 1;
    Size3 global{1, 1, 1};
    Size3 local{1, 1, 1};
    Size3 offset{};

    bool operator==(const Geometry&) const = default;

    Size3 groups() const { return {global[0] / local[0], global[1] / local[1], global[2] / local[2]}; }
    std::uint64_t groupCount() const { return volumeOf(groups()); }
    std::uint64_t groupSize() const { return volumeOf(local); }
};

} // namespace leash
