#pragma once

#include "core/cap/ledger/BusyTime.h"
#include "core/cap/ledger/HostOffset.h"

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
        Instant flushed;      // from when the driver surely had it, and was free to run it
        Instant notBefore;    // it cannot have started sooner
    };

    /// Out of order, a queue's dispatches can overlap.
    explicit DispatchTimer(bool isInOrder = true)
        : m_isInOrder(isInOrder)
    {
    }

    /// The dispatch that is placed next had to wait for this command.
    void follow(const Profile& command) { m_previousDeviceEnd = std::max(m_previousDeviceEnd, command.end); }

    Span place(const Sighting& sighting, const std::optional<Profile>& profile);

    /// For work whose end was not timed.
    Span presumeEnd(Instant end);

    Instant lastEnd() const { return m_previousEnd; }

    /// The least that this driver has taken to start a dispatch on an idle queue; zero until it has done that.
    Duration quickestStart() const { return m_quickestStart < slowestStart ? m_quickestStart : 0ns; }

    /// How long the dispatch that was placed last waited for the device, beyond what this driver always takes.
    Duration lastWait() const { return m_lastWait; }

    /// The part of that wait which this driver always takes to go from one dispatch to the next, if it was behind one.
    /// It means nothing unless all of the queue's dispatches are placed.
    Duration lastHandover() const { return m_lastHandover; }

    /// If so, the host has to watch each dispatch alone and closely.
    bool usesHostClock() const { return m_doubts >= mostDoubts; }

private:
    static constexpr unsigned mostDoubts = 4;
    static constexpr Duration slowestStart = 500us;

    /// When it was queued, on the clock of its start. ROCm gives that on another, which stands still during a suspend.
    Duration queuedOf(const Sighting& sighting, const Profile& profile);
    void timeWait(const Sighting& sighting, const Profile& profile);

    bool m_isInOrder;
    Duration m_lastWait{};
    Duration m_quickestStart = slowestStart;
    Duration m_lastHandover{};
    Duration m_quickestHandover = slowestStart;
    std::optional<HostOffset> m_hostOffset;
    Duration m_previousDeviceEnd{};
    unsigned m_doubts = 0; // in a row
    std::optional<Duration> m_previousStart;
    Instant m_previousEnd;
};

} // namespace leash
