#pragma once

#include "core/base/Time.h"
#include "core/cap/ledger/CapLimits.h"

namespace leash {

/// Finds the cap under which a device stays at its temperature and power ceilings. It works in ratios, so it needs no
/// model of the card.
class Ceilings {
public:
    struct Readings {
        std::optional<double> temperatureC;
        std::optional<double> powerW;
    };

    /// Goes on from the cap that was last found.
    explicit Ceilings(CapInForce start);

    /// For each reading, about ten times a second. `most` is the cap that holds without ceilings. A missing reading
    /// changes nothing.
    CapInForce update(Instant now, const Readings& readings, const CapLimits& limits, Cap most);

private:
    double m_forTemperature; // in percent; 100 while it does not bind
    double m_forPower;
    std::optional<double> m_temperatureC; // smoothed
    std::optional<Instant> m_updated;
};

} // namespace leash
