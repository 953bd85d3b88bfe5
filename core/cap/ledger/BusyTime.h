#pragma once

#include "core/base/Time.h"

#include <array>

namespace leash {

struct Span {
    Instant start;
    Instant end;

    Duration length() const { return end - start; }
};

/// Device time that was spent somewhere within a window. A batch of brief launches leaves gaps in its window.
struct Usage {
    Span window;
    Duration busy{};

    static Usage throughout(Span span) { return {span, span.length()}; }

    /// As if it had come in one piece, at the end of the window.
    Span packed() const { return {window.end - busy, window.end}; }
};

/// Remembers how busy a device has been, so that overlapping dispatches are counted once. The recent past is exact,
/// and what is older is kept as ever coarser means.
class BusyTime {
public:
    /// Returns as much of the busy time as earlier ones have left room for in its window.
    Duration add(Usage usage);

    /// The part of `span` in which the device was not busy.
    Duration uncovered(Span span) const;

private:
    /// It begins where the one before it ends.
    struct Step {
        Instant end;
        Duration busy{};
    };

    static constexpr std::size_t stepsKept = 16;

    Span spanOf(std::size_t step) const
    {
        return {step > 0 ? m_steps.at(step - 1).end : Instant{}, m_steps.at(step).end};
    }
    double loadOf(std::size_t step) const;

    /// Makes a step end at `time`, and returns its place.
    std::size_t splitAt(Instant time);
    void mergeTwo();

    std::array<Step, stepsKept + 2> m_steps{};
    std::size_t m_count = 0;
};

} // namespace leash
