#pragma once

#include "core/throttle/BusyTime.h"
#include "core/throttle/Slowdown.h"

#include <optional>
#include <vector>

namespace leash {

/// Works out others' use of a device whose driver only makes spot checks of who is on it. Those can show that somebody
/// is there, but not how much they do: in step with a frame rate, they put the whole device down to an idle compositor,
/// or none of it to a game. So they only raise an alarm, as a Slowdown does. That opens a trial, which makes some room
/// and lasts for as long as the device is busy in it.
class SpotCheckFilter {
public:
    /// Loads are from 0 to 1.
    struct Sample {
        double spotted = 0; // of others
        double busy = 0;
        bool hasCompany = false; // another process has the device open
        bool isYielding = false;
    };

    /// Each of ours, with the part of it that was charged.
    void noteDispatch(Span charged, bool repeatsTheLast);

    double update(Instant now, const Sample& sample);

private:
    /// Smoothed twice, since a long dispatch and its pause make a slow wave.
    struct Mean {
        double once = 0;
        double twice = 0;

        void follow(double value, double weight);
    };

    struct Alarm {
        Instant lastRaised;
        Instant doubtedUntil;

        /// Returns whether it is raised and believed.
        bool note(Instant now, bool isRaised);
        void doubtIfLately(Instant now, Duration lately);
    };

    Duration takeChargesUntil(Instant horizon);

    /// In the time that we leave the device, if that is enough to tell from.
    std::optional<double> othersLoad() const;

    std::optional<Instant> m_updated;
    std::vector<Span> m_uncounted;
    Duration m_longestLately{};
    Slowdown m_launches;
    Mean m_busy;
    Mean m_share;
    Alarm m_spotChecks;
    Alarm m_slowdown;
    std::optional<Instant> m_trialBegan;
    Instant m_lastBusy; // with others' work, in a trial
};

} // namespace leash
