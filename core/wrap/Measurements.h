#pragma once

#include "core/base/Time.h"
#include "core/device/DeviceInfo.h"

namespace leash {

/// How much a launch can ask of a device, where its arguments bound its loops.
struct Extent {
    double items = 1;
    double groups = 1;
    double workPerItem = 1; // rough operations, at most

    bool operator==(const Extent&) const = default;
    bool fitsIn(const Extent& other) const
    {
        return items <= other.items && groups <= other.groups && workPerItem <= other.workPerItem;
    }
};

/// What one kernel's launches have taken on one device, and so which of its launches are known to be short.
class Measurements {
public:
    struct Estimate {
        Duration time{};
        bool isClose = false; // else it is good enough to be safe, but not to charge by
    };

    Measurements(const DeviceInfo& device, Duration slice);

    /// Whether the launch could fit a slice with every loop running to its bound. One that stopped early last time
    /// has shown nothing.
    bool mayBeShort(const Extent& extent) const;

    /// Nothing unless the launch is known to be short: it is no larger than one that was measured to be, or than the
    /// first dispatch that cutting it would send.
    std::optional<Estimate> ifShort(const Extent& extent) const;

    void add(const Extent& extent, Duration took);

private:
    struct Measurement {
        Extent extent;
        Duration took{};
    };

    Duration m_slice;
    double m_speed;
    Extent m_trivial;
    std::vector<Measurement> m_short; // the latest last
};

} // namespace leash
