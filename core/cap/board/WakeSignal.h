#pragma once

#include "core/base/Time.h"

#include <atomic>
#include <cstdint>

namespace leash {

/// Wakes sleepers in any process: a futex. Take notifications() before checking what you wait for, so that none is
/// missed.
class WakeSignal {
public:
    std::uint32_t notifications() const { return m_notifications.load(); }
    void notify();

    /// Returns at the deadline, or sooner if there have been more than these `notifications`.
    void sleep(std::uint32_t notifications, Instant deadline) const;

private:
    std::atomic<std::uint32_t> m_notifications;
};

} // namespace leash
