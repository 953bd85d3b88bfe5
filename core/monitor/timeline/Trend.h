#pragma once

#include "core/cap/ledger/BusyTime.h"

#include <deque>
#include <optional>
#include <vector>

namespace leash {

/// A quantity's last minute, ten minutes and hour, each in the same number of steps, so that none costs more to keep
/// or to draw than another. Add values oldest first.
class Trend {
public:
    static constexpr std::array<Duration, 3> reaches{1min, 10min, 1h};

    struct Step {
        Span span; // from its first value to its last
        double least = 0;
        double most = 0;
        double sum = 0;
        int count = 0;
        bool followsGap = false;

        double mean() const { return sum / count; }
        void add(const Step& later);
    };

    /// Where there is no value, or none comes for some seconds, there is a gap.
    void add(Instant time, std::optional<double> value);
    bool isEmpty() const { return m_levels.back().empty(); }

    /// At most about `count` of them. They begin at multiples of their length, or they would shimmer as they scroll.
    std::vector<Step> steps(Span view, int count) const;

    /// The mean of the finest step that is kept there.
    std::optional<double> at(Instant time) const;

private:
    std::array<std::deque<Step>, reaches.size()> m_levels;
    bool m_isBroken = true;
};

} // namespace leash
