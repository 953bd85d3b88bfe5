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
    };

    Span place(const Sighting& sighting, const std::optional<Profile>& profile);

    /// If so, the host has to watch each dispatch alone and closely.
    bool usesHostClock() const { return m_doubts >= mostDoubts; }

private:
    static constexpr unsigned mostDoubts = 4;

    unsigned m_doubts = 0; // in a row
    Duration m_previousStart{};
    Instant m_previousEnd;
};

} // namespace leash
