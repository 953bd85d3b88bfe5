#include "core/timeline/SensorThread.h"

#include "core/telemetry/Card.h"

namespace leash {
namespace {

constexpr Duration sensorPeriod = 250ms;
constexpr std::size_t samplesKept = 1000;

} // namespace

SensorThread::SensorThread()
    : m_thread([this](const std::stop_token& stop) { run(stop); })
{
}

std::deque<SensorThread::Sample> SensorThread::take()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_samples, {});
}

void SensorThread::run(const std::stop_token& stop)
{
    const auto cards = findCards();
    std::unique_lock lock(m_mutex);
    // The wait comes first because a CPU's load is a difference over time.
    while (!m_wakeUp.wait_for(lock, stop, sensorPeriod, [&] { return stop.stop_requested(); })) {
        for (const auto& card : cards) {
            lock.unlock();
            auto reading = card.sensor->read();
            lock.lock();
            m_samples.push_back({card.key(), Clock::now(), std::move(reading)});
            if (m_samples.size() > samplesKept)
                m_samples.pop_front();
        }
    }
}

} // namespace leash
