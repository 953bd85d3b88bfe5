#pragma once

#include "core/cap/ledger/BusyTime.h"

#include <mutex>
#include <thread>

namespace leash {

/// Knows when this process has been stopped, from the gaps in a heartbeat. Threads may share it.
class StopFilter {
public:
    StopFilter();

    /// Keeps the span's end. It errs long, by up to a beat for each stop.
    Span lessTimeStopped(Span span);

private:
    void beat();

    std::mutex m_mutex;
    Instant m_lastBeat = Clock::now();
    BusyTime m_stops;
    std::jthread m_heart;
};

} // namespace leash
