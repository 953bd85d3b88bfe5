#pragma once

#include "core/base/Time.h"

#include <optional>

namespace leash {

/// Decides how long a program's thread is kept waiting for the earlier work on one of its queues. That work may be
/// long, or it may be spinning until this very thread has launched something else, and only letting go can tell.
class Patience {
public:
    /// Whether to go on waiting for work that was `due` to end. If not, one more launch is sent.
    bool lasts(Instant now, Instant due);

    /// Some of the queue's work has ended at this time.
    void noteEnd(Instant end);

private:
    std::optional<Instant> m_gaveUp;
    std::uint64_t m_launchesLet = 0; // when it last gave up
    std::uint64_t m_launchesLeft = 0;
    bool m_isInVain = false;
};

} // namespace leash
