#pragma once

#include "core/base/Time.h"

#include <array>
#include <cstdint>

namespace leash {

/// The distribution of dispatch times in constant memory, with quantiles good to 1 %.
class LatencyHistogram {
public:
    void add(Duration latency);

    std::uint64_t count() const { return m_count; }
    Duration longest() const { return m_longest; }
    Duration quantile(double fraction) const;

private:
    std::array<std::uint64_t, 1280> m_bins{};
    std::uint64_t m_count = 0;
    Duration m_longest{};
};

} // namespace leash
