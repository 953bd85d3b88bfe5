#pragma once

#include "core/cap/ledger/BusyTime.h"
#include "core/cap/ledger/LatencyHistogram.h"

namespace leash {

/// What a job's dispatches add up to.
class DispatchStatistics {
public:
    /// `paid` is what the job's cap was charged for a dispatch of this length.
    void add(Duration length, Usage paid);

    const LatencyHistogram& latencies() const { return m_latencies; }

    /// Dispatches that overlapped count once.
    Duration busy() const { return m_busy; }

    /// From the start of the first dispatch to the end of the last.
    Duration elapsed() const { return m_all.length(); }
    double share() const;

    /// The share over the last second or so.
    double recentShare() const;

private:
    LatencyHistogram m_latencies;
    BusyTime m_covered;
    Span m_all;
    Duration m_busy{};
    Duration m_recentBusy{};
    Duration m_recentElapsed{};
};

} // namespace leash
