#pragma once

#include "core/monitor/sensors/Telemetry.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace leash {

/// Reads every card on a thread of its own, since a driver can take tens of milliseconds over one answer.
class SensorThread {
public:
    SensorThread(const Board& board, Roots roots);

    /// What was read since the last call, oldest first.
    std::deque<CardSample> take();

private:
    void run(const std::stop_token& stop);

    const Board& m_board;
    Roots m_roots;
    std::mutex m_mutex;
    std::condition_variable_any m_wakeUp;
    std::deque<CardSample> m_samples;
    std::jthread m_thread; // last, so that it stops before the rest goes
};

} // namespace leash
