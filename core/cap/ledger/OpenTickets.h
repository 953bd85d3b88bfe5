#pragma once

#include "core/base/Time.h"

#include <array>
#include <optional>

namespace leash {

/// The latest dispatches that have been allowed onto a device and are not yet settled. Each lapses in time, in case its
/// job was killed.
class OpenTickets {
public:
    void open(std::size_t seat, Instant issued, Duration expected);
    void close(std::size_t seat, Instant issued);

    /// Whether a dispatch that is still to be settled may have run before `time`.
    bool hasAnyBefore(Instant time, Instant now) const;

    /// When the dispatches of other jobs than this one should have ended, unless they are overdue by `patience`.
    std::optional<Instant> othersEnd(std::size_t seat, Instant now, Duration patience) const;

private:
    struct Ticket {
        std::size_t seat = 0;
        Instant issued;
        Duration expected{};
    };

    std::array<Ticket, 8> m_tickets{}; // the empty ones are unused
};

} // namespace leash
