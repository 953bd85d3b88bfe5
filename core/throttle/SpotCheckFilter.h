#pragma once

#include "core/base/Time.h"

#include <optional>

namespace leash {

/// Works out others' use of a device whose driver only makes spot checks of who is on it. Those can show that somebody
/// is there, but not how much they do: in step with a frame rate, they put the whole device down to an idle compositor,
/// or none of it to a game. So they are held against how busy the device is in the time that we leave it.
class SpotCheckFilter {
public:
    /// Loads are from 0 to 1.
    struct Sample {
        double spotted = 0; // of others
        double busy = 0;
        Duration charged{};      // to our dispatches, since the last sample
        bool hasCompany = false; // another process has the device open
        bool isYielding = false;
    };

    double update(Instant now, const Sample& sample);

private:
    std::optional<Instant> m_updated;
    Instant m_doubtedUntil;
    double m_busy = 0;
    double m_share = 0;
};

} // namespace leash
