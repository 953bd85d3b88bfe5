#pragma once

#include "core/jobs/results/KeptResults.h"

namespace leash {

/// How many of a buffer's finite numbers lie in each of some equal stretches.
struct ValueHistogram {
    Number start = 0;
    Number binWidth = 1;
    bool isWhole = false; // of integers, so that each bin holds equally many of them
    std::vector<std::uint64_t> counts;

    /// Of these components together, whose contents must have been kept. Takes a while.
    static ValueHistogram of(const KeptBuffer& buffer, const std::vector<std::size_t>& components);

    Number edge(std::size_t bin) const { return start + binWidth * static_cast<Number>(bin); }
};

} // namespace leash
