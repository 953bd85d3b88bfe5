#pragma once

#include "core/base/Time.h"
#include "core/telemetry/Sensor.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace leash {

/// Reads every card on a thread of its own, since a driver can take tens of milliseconds over one answer.
class SensorThread {
public:
    struct Sample {
        std::string cardKey;
        Instant time;
        Reading reading;
    };

    SensorThread();

    /// What was read since the last call, oldest first.
    std::deque<Sample> take();

private:
    void run(const std::stop_token& stop);

    std::mutex m_mutex;
    std::condition_variable_any m_wakeUp;
    std::deque<Sample> m_samples;
    std::jthread m_thread; // last, so that it stops before the rest goes
};

} // namespace leash
