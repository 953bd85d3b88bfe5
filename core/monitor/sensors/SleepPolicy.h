#pragma once

#include "core/base/Time.h"

#include <optional>

namespace leash {

/// Lets an idle card fall asleep. Each reading restarts its timer, so it has to go unread for longer than that.
class SleepPolicy {
public:
    /// For a card that is awake. `timeToSleep` is absent if it cannot sleep.
    bool mayRead(Instant now, bool isInUse, std::optional<Duration> timeToSleep);

    /// Whether it has been idle for so long that mayRead() needs to know its `timeToSleep`.
    bool isLongIdle(Instant now) const { return m_idleSince && now - *m_idleSince >= m_patience; }

    void noteAsleep() { *this = {}; }

private:
    std::optional<Instant> m_idleSince;
    Instant m_lastRead;
    Duration m_patience = 2s;
    bool m_isResting = false;
};

} // namespace leash
