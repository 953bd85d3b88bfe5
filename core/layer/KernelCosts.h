#pragma once

#include "core/wrap/Measurements.h"

#include <atomic>
#include <mutex>

namespace leash::layer {

/// One kernel's measurements, for any thread.
class KernelCosts {
public:
    KernelCosts(const DeviceInfo& device, Duration slice)
        : m_measurements(device, slice)
    {
    }

    bool isShort(const Extent& extent)
    {
        const std::scoped_lock lock(m_mutex);
        return m_measurements.isShort(extent);
    }

    /// Changes whenever isShort() may.
    std::uint64_t revision() const { return m_revision; }

    bool mayBeShort(const Extent& extent) const { return m_measurements.mayBeShort(extent); }
    Duration worstCase(const Extent& extent) const { return m_measurements.worstCase(extent); }

    /// What its last launch took, cut or not; zero before the first.
    Duration last() const { return m_last; }

    void add(const std::optional<Extent>& extent, Duration took)
    {
        m_last = took;
        const std::scoped_lock lock(m_mutex);
        if (extent)
            m_measurements.add(*extent, took);
        ++m_revision;
    }

private:
    std::mutex m_mutex;
    Measurements m_measurements;
    std::atomic<Duration> m_last{};
    std::atomic<std::uint64_t> m_revision = 1;
};

} // namespace leash::layer
