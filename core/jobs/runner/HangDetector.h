#pragma once

#include "core/base/Time.h"

#include <cstdint>

namespace leash {

/// Watches a process from outside, to tell one that a driver keeps waiting from one that is busy or has been stopped.
class HangDetector {
public:
    explicit HangDetector(int pid)
        : m_pid(pid)
    {
    }

    /// To be called many times a second. `mayRest` says that it has a reason of its own to do nothing.
    void look(Instant now, bool mayRest);

    /// In all, which includes time in which we were stopped ourselves.
    Duration timeStopped() const { return m_timeStopped; }

    /// Since it last did any work worth the name.
    Duration timeIdle() const { return m_timeIdle; }

private:
    int m_pid;
    Instant m_looked = Clock::now();
    std::uint64_t m_work = 0;
    Duration m_timeStopped{};
    Duration m_timeIdle{};
};

} // namespace leash
