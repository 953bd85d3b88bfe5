#pragma once

#include "core/jobs/results/KeptResults.h"

namespace leash::ui {

/// What the views of a buffer show of it. It is a value, so other threads can work on it.
struct BufferSelection {
    KeptBuffer buffer;                    // whose width is the user's
    std::optional<std::size_t> component; // or else all of them

    std::uint64_t columns() const { return buffer.width.value_or(1); }
    std::uint64_t rows() const { return (buffer.count + columns() - 1) / columns(); }

    /// The chosen one, or else the first few.
    std::vector<std::size_t> components(std::size_t most) const;

    /// "v[1030] = 0.5   (x 6, y 1)".
    std::string describe(std::uint64_t element) const;

    /// Whether zoom and scroll position still mean the same.
    bool hasLayoutOf(const BufferSelection& other) const
    {
        return buffer.name == other.buffer.name && buffer.count == other.buffer.count
            && buffer.width == other.buffer.width;
    }
};

} // namespace leash::ui
