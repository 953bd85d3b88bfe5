#pragma once

#include "core/base/Time.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace leash {

/// Dispatch times, counted in bins 2 % wide. Unlike LatencyHistogram it keeps only the bins in use, since a timeline
/// has thousands of these with a few bins each.
class LatencyBins {
public:
    struct Bin {
        int index = 0;
        std::uint64_t count = 0;

        Duration latency() const;
    };

    void add(Duration latency);
    void add(const LatencyBins& other);

    /// From the shortest to the longest.
    const std::vector<Bin>& bins() const { return m_bins; }
    std::uint64_t count() const;
    std::optional<Duration> quantile(double fraction) const;

private:
    using Place = std::vector<Bin>::iterator;

    /// Given the first bin that is not before it.
    Place add(Place place, Bin bin);

    std::vector<Bin> m_bins;
};

} // namespace leash
