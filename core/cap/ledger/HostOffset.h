#pragma once

#include "core/base/Time.h"

#include <algorithm>
#include <optional>

namespace leash {

/// Reads the host's instants on a device's clock, where a driver does not say on that clock when a command was queued.
/// No command starts before it is sent, so the quickest start is the best guess.
class HostOffset {
public:
    void noteStart(Instant sent, Duration started)
    {
        // The clocks drift apart, so an old guess is given this much slack.
        constexpr double mostDrift = 1e-4;
        const auto seen = started - sent.time_since_epoch();
        m_offset = m_noted ? std::min(seen, m_offset + scaled(abs(sent - *m_noted), mostDrift)) : seen;
        m_noted = sent;
    }

    /// When a command that was sent at `instant` would have started on an idle device.
    Duration onDevice(Instant instant) const { return instant.time_since_epoch() + m_offset; }

private:
    std::optional<Instant> m_noted;
    Duration m_offset{};
};

} // namespace leash
