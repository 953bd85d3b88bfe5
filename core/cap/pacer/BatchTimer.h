#pragma once

#include "core/cap/pacer/Batch.h"

namespace leash {

/// Accounts for one queue's batches where each is timed as a whole by the host, from when the driver took it up until
/// it had ended. Prices then only say how many launches to put into one.
class BatchTimer {
public:
    /// Once the batch's end is no longer pending.
    Batch::Account account(const Batch& batch, Throttle& throttle);

private:
    Instant m_lastEnd;
    std::optional<Duration> m_roundTrip; // to the device and back, for a batch that gives it next to nothing to do
};

} // namespace leash
