#pragma once

#include "core/base/Time.h"

#include <array>

namespace leash {

struct Span {
    Instant start;
    Instant end;

    Duration length() const { return end - start; }
};

/// Remembers when a device was lately busy, so that overlapping dispatches are counted once.
class BusyTime {
public:
    /// Returns the part of `span` that no earlier span covered.
    Duration add(Span span);

    /// The part of `span` in which the device is known not to have been busy.
    Duration uncovered(Span span) const;

private:
    std::array<Span, 16> m_recent{}; // disjoint; the empty ones are unused
    Instant m_forgottenUntil;
};

} // namespace leash
