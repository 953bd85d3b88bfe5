#pragma once

#include "core/throttle/BusyTime.h"

#include <ctime>

namespace leash {

/// Stopping a process stops its dispatch on a CPU device too. If an hour of that were charged, every job would then
/// wait for hours.
class StopFilter {
public:
    explicit StopFilter(bool isCpuDevice)
        : m_isCpuDevice(isCpuDevice)
    {
    }

    /// For each dispatch as it is settled. A long one is cut to the CPU time that the whole process has had.
    Span lessTimeStopped(Instant now, Span span)
    {
        constexpr Duration slack = 100ms;
        if (m_isCpuDevice && span.length() > 1s && m_sampled < span.start + slack)
            span.start = std::max(span.start, span.end - (cpuTime() - m_cpuTime + slack));
        if (m_isCpuDevice && now - m_sampled > slack) {
            m_sampled = now;
            m_cpuTime = cpuTime();
        }
        return span;
    }

private:
    static Duration cpuTime() { return Duration(1s) / CLOCKS_PER_SEC * std::clock(); }

    bool m_isCpuDevice;
    Instant m_sampled = Clock::now();
    Duration m_cpuTime = cpuTime();
};

} // namespace leash
