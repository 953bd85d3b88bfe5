#pragma once

#include "core/wrap/Measurements.h"

#include <mutex>

namespace leash::layer {

/// What to expect of a launch that goes to the device as it is.
struct Quote {
    Duration expected{};
    bool isShort = false;     // known to be, and not merely so last time
    bool wantsTiming = false; // else it may be charged at `expected`
    std::optional<Extent> extent;
};

/// One kernel's measurements, for any thread.
class KernelCosts {
public:
    KernelCosts(const DeviceInfo& device, Duration slice)
        : m_measurements(device, slice)
    {
    }

    std::optional<Quote> ifShort(const Extent& extent)
    {
        // A kernel that never happens to end a batch must not go unmeasured.
        constexpr unsigned timedEvery = 4096;
        const std::scoped_lock lock(m_mutex);
        const auto estimate = m_measurements.ifShort(extent);
        if (!estimate)
            return std::nullopt;
        return Quote{estimate->time, true, !estimate->isClose || ++m_untimed % timedEvery == 0, extent};
    }

    bool mayBeShort(const Extent& extent) const { return m_measurements.mayBeShort(extent); }

    Quote ofUnknown(const std::optional<Extent>& extent)
    {
        const std::scoped_lock lock(m_mutex);
        return {m_last, false, true, extent};
    }

    void add(const std::optional<Extent>& extent, Duration took)
    {
        const std::scoped_lock lock(m_mutex);
        m_last = took;
        m_untimed = 0;
        if (extent)
            m_measurements.add(*extent, took);
    }

private:
    std::mutex m_mutex;
    Measurements m_measurements;
    Duration m_last{};
    unsigned m_untimed = 0;
};

} // namespace leash::layer
