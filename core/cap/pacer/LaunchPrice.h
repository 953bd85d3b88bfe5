#pragma once

#include "core/base/Time.h"

#include <array>
#include <atomic>
#include <mutex>

namespace leash {

/// What one kernel's launches have lately taken. Those whose worst cases differ twofold are priced apart, so a change
/// of size or of a loop's bound is never taken on trust. Threads may share it.
class LaunchPrice {
public:
    struct Quote {
        Duration expected{};
        Duration soonest{};    // one launch that was preempted does not raise this
        bool isKnown = false;  // else nothing like it has been measured
        bool isSteady = false; // the last several agreed
        bool isSlight = false; // the last several were all so brief that it hardly matters whether they agreed
    };

    Quote quote(Duration worstCase) const;

    /// Worst cases that give the same number share a price.
    static std::size_t placeOf(Duration worstCase);

    /// Whether a launch took about what was expected of it.
    static bool agrees(Duration took, Duration expected);

    /// Returns whether it belies a steady price, at which others may have been charged.
    bool add(Duration worstCase, Duration took);

private:
    /// It is read without the lock, since half of an update does no harm.
    struct Entry {
        std::atomic<Duration> mean{};
        std::atomic<Duration> soonest{};
        std::atomic<unsigned> agreeing = 0;
        std::atomic<unsigned> slight = 0;
    };

    std::mutex m_mutex;
    std::array<Entry, 32> m_entries{};
};

} // namespace leash
