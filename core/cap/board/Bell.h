#pragma once

#include "core/base/Time.h"

#include <atomic>
#include <cstdint>

namespace leash {

/// Wakes sleepers in any process: a futex. Take rings() before checking what you wait for, so that no ring is missed.
class Bell {
public:
    std::uint32_t rings() const { return m_rings.load(); }
    void ring();

    /// Returns at the deadline, or sooner if the bell has rung since `rings`.
    void sleep(std::uint32_t rings, Instant deadline) const;

private:
    std::atomic<std::uint32_t> m_rings;
};

} // namespace leash
