#pragma once

#include "core/throttle/BusyTime.h"

#include <cstdint>
#include <optional>

namespace leash {

/// Places one queue's dispatches on the host's clock: by the driver's profiling times while they make sense, and by
/// what the host saw once they have not.
class DispatchTimer {
public:
    /// On the device's clock.
    struct Profile {
        Duration queued{};
        Duration start{};
        Duration end{};
    };

    struct Sighting {
        Instant sent;
        Instant stillRunning; // the last time that it was seen unfinished
        Instant finished;     // the first time that it was seen finished
        Instant flushed;      // from when the driver surely had it
    };

    Span place(const Sighting& sighting, const std::optional<Profile>& profile);

    /// How long the dispatch that was placed last waited for the device, beyond what this driver always takes.
    Duration lastWait() const { return m_lastWait; }

    /// If so, the host has to watch each dispatch alone and closely.
    bool usesHostClock() const { return m_doubts >= mostDoubts; }

private:
    static constexpr unsigned mostDoubts = 4;

    void timeWait(const Sighting& sighting, const Profile& profile);

    Duration m_lastWait{};
    Duration m_quickestStart = 500us; // on an idle queue
    Duration m_previousDeviceEnd{};
    unsigned m_doubts = 0; // in a row
    Duration m_previousStart{};
    Instant m_previousEnd;
};

} // namespace leash
