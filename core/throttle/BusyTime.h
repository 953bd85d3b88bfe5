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

private:
    std::array<Span, 16> m_recent{}; // disjoint; the empty ones are unused
};

} // namespace leash
