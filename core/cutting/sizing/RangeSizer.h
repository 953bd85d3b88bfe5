#pragma once

#include "core/base/Time.h"

#include <cstdint>

namespace leash {

/// Decides how many whole work-groups a dispatch gets, from how long earlier ones took.
class RangeSizer {
public:
    struct Limits {
        Duration slice{};
        std::uint64_t fewest = 1; // one for each compute unit: fewer are no faster
        std::uint64_t most = 1;   // what would still be bearable if every group did the most that it can
        std::uint64_t wave = 1;   // what the device runs at once
        std::uint64_t first = 1;
        Duration firstTake{}; // zero if it is not known
    };

    explicit RangeSizer(const Limits& limits);

    std::uint64_t groups() const { return m_groups; }
    bool isMeasured() const { return m_lastTime > 0ns; }
    Duration expected(std::uint64_t groups) const;

    /// A shorter slice holds from the next dispatch on; a longer one has to be grown into.
    void setSlice(Duration slice);

    /// `planned` is what groups() was; `sent` can be less, at the end of a row or of the launch.
    void learn(std::uint64_t planned, std::uint64_t sent, Duration took);

private:
    /// The size nearest to `groups` that leaves no part of the device idle.
    std::uint64_t evened(double groups) const;

    Limits m_limits;
    std::uint64_t m_groups;
    Duration m_floor{}; // the time of the smallest dispatch, below which nothing can go
    unsigned m_sinceFloor = 0;
    std::uint64_t m_lastGroups = 1;
    Duration m_lastTime{};
};

} // namespace leash
