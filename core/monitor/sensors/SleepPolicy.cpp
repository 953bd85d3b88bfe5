#include "core/monitor/sensors/SleepPolicy.h"

#include <algorithm>

namespace leash {
namespace {

constexpr Duration timeToSuspend = 3s;
constexpr Duration mostPatience = 1min;

} // namespace

bool SleepPolicy::mayRead(Instant now, bool isInUse, std::optional<Duration> timeToSleep)
{
    if (isInUse || !m_idleSince || (isLongIdle(now) && !timeToSleep)) {
        m_idleSince = now;
    } else if (isLongIdle(now)) {
        if (now < m_lastRead + *timeToSleep + timeToSuspend) {
            m_isResting = true;
            return false;
        }
        // Something else keeps it awake, so the next gap in its readings can wait longer.
        if (m_isResting)
            m_patience = std::min(2 * m_patience, mostPatience);
        m_idleSince = now;
    }
    m_isResting = false;
    m_lastRead = now;
    return true;
}

} // namespace leash
