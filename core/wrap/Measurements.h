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
    Measurements(const DeviceInfo& device, Duration slice);

    /// Whether the launch could fit a slice with every loop running to its bound. One that stopped early last time
    /// has shown nothing.
    bool mayBeShort(const Extent& extent) const;

    /// Whether the launch is known to be short: it is no larger than one that was measured to be, or than the
    /// first dispatch that cutting it would send.
    bool isShort(const Extent& extent) const;

    /// A guess at how long the launch takes if every loop runs to its bound.
    Duration worstCase(const Extent& extent) const;

    void add(const Extent& extent, Duration took);

private:
    Duration m_slice;
    double m_speed;
    std::optional<double> m_cores; // of a CPU, where each runs a group's work-items one after another
    Extent m_trivial;
    std::vector<Extent> m_short; // the latest last
};

} // namespace leash
