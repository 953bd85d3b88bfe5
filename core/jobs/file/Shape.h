#pragma once

#include "core/jobs/file/Array.h"

#include <numeric>

namespace leash {

/// The extents of an array, the slowest first as in NumPy: rows, then columns. Empty if they are not known.
using Shape = std::vector<std::uint64_t>;

struct ShapedArray : Array {
    Shape shape;
};

/// As a Number, which does not wrap around.
inline Number productOf(const Shape& shape)
{
    return std::accumulate(shape.begin(), shape.end(), Number{1}, std::multiplies{});
}

/// Without the extents of 1, which make no difference to the order of the elements.
inline Shape squeezed(Shape shape)
{
    std::erase(shape, 1);
    return shape;
}

} // namespace leash
