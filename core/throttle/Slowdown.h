#pragma once

#include "core/base/Time.h"

namespace leash {

/// Notices that a long launch which is sent over and over has begun to take longer. On a card that preempts, that is
/// how somebody else's arrival shows, though the launch's own data can do the same.
class Slowdown {
public:
    void note(Duration took);
    bool isSeen() const;

private:
    Duration m_usual{};
    Duration m_lately{};
};

} // namespace leash
