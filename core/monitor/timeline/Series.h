#pragma once

#include "core/cap/ledger/BusyTime.h"

#include <deque>
#include <optional>
#include <vector>

namespace leash {

/// A quantity over time, as a line through its samples that is broken wherever it was not known.
class Series {
public:
    struct Point {
        Instant time;
        double value = 0; // NaN breaks the line
    };

    /// Samples further apart than `longestJoin` are not joined: the sensor hung, or nobody read it.
    void add(Instant time, std::optional<double> value, Duration longestJoin);

    /// For a quantity that keeps each value until it is given the next.
    void hold(Instant time, double value);
    void forgetBefore(Instant time);
    bool isEmpty() const { return m_points.empty(); }

    /// The line through `span`, with no more than each `step`'s first, lowest, highest and last point.
    std::vector<Point> trace(Span span, Duration step) const;

    std::optional<double> at(Instant time) const;

    /// Over the part of `span` in which it is known.
    std::optional<double> mean(Span span) const;

private:
    /// Calls `visit` with each corner of the line, cut to `span`.
    template <class Visit>
    void forEach(Span span, Visit visit) const;

    std::deque<Point> m_points;
    bool m_holds = false;
};

} // namespace leash
