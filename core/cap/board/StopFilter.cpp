#include "core/cap/board/StopFilter.h"

#include <condition_variable>
#include <utility>

namespace leash {
namespace {

constexpr Duration beatPeriod = 200ms;

/// A shorter gap may be a busy host's doing, and costs little if it is not.
constexpr Duration shortestStop = 1s;

} // namespace

StopFilter::StopFilter()
    : m_heart([this](const std::stop_token& stop) {
        std::condition_variable_any sleep;
        std::unique_lock lock(m_mutex);
        while (!sleep.wait_for(lock, stop, beatPeriod, [&] { return stop.stop_requested(); }))
            beat();
    })
{
}

Span StopFilter::lessTimeStopped(Span span)
{
    if (span.length() < beatPeriod)
        return span;
    const std::scoped_lock lock(m_mutex);
    // After a stop, the caller may be the first to wake.
    beat();
    return {span.end - m_stops.uncovered(span), span.end};
}

void StopFilter::beat()
{
    const auto now = Clock::now();
    if (const auto last = std::exchange(m_lastBeat, now); now - last > shortestStop)
        m_stops.add(Usage::throughout({last + beatPeriod, now}));
}

} // namespace leash
