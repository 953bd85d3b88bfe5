#include "core/monitor/timeline/SensorThread.h"

namespace leash {
namespace {

constexpr Duration sensorPeriod = 250ms;
constexpr std::size_t samplesKept = 1000;

} // namespace

SensorThread::SensorThread(const Board& board, Roots roots)
    : m_board(board)
    , m_roots(std::move(roots))
    , m_thread([this](const std::stop_token& stop) { run(stop); })
{
}

std::deque<CardSample> SensorThread::take()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_samples, {});
}

void SensorThread::run(const std::stop_token& stop)
{
    Telemetry telemetry(m_board, m_roots);
    while (!stop.stop_requested()) {
        auto samples = telemetry.sample(Clock::now());
        std::unique_lock lock(m_mutex);
        std::ranges::move(samples, std::back_inserter(m_samples));
        while (m_samples.size() > samplesKept)
            m_samples.pop_front();
        m_wakeUp.wait_for(lock, stop, sensorPeriod, [] { return false; });
    }
}

} // namespace leash
