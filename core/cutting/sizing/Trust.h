#pragma once

#include "core/cutting/sizing/Forecast.h"

namespace leash {

/// Decides whether a kernel that nothing keeps brief may do without its resumable twin.
///
/// It earns a trial by many brief launches in a row. The trial, a few launches of the program's own kernel, shows what
/// the twin costs. If that is little, the twin is used again, and the next trial takes longer to earn. A kernel that
/// runs long on trust is never trusted again.
class Trust {
public:
    /// `credit` is from earlier runs. However much that is, this run's first launch is cut.
    Trust(Duration slice, unsigned credit);

    /// The brief launches that count in its favour in the next run.
    unsigned credit() const;

    bool covers(const Forecast& launch) const;

    /// For a launch that it covers.
    Duration expectedOf(const Forecast& launch) const;

    /// Launches are judged by what they would have taken without a twin that is known to be slow.
    void noteSlowdown(double slowdown) { m_slowdown = slowdown; }

    void noteCut(const Forecast& launch, Duration took);
    void noteTrusted(const Forecast& launch, Duration took, Duration longestDispatch);

private:
    enum class Stage { Earning, OnTrial, Earned, Lost };

    void note(const Forecast& launch, Duration took);

    Duration m_slice;
    double m_slowdown = 1;
    Stage m_stage = Stage::Earning;
    unsigned m_needed;      // brief launches in a row, for a trial
    unsigned m_launches;    // at this stage
    Duration m_mostAlone{}; // the worst case of one group, in the launches that earned it

    // For each wave of groups.
    Duration m_lastCut{};
    Duration m_quickestTrusted{};

    // A recent launch that was not much smaller than the others.
    std::uint64_t m_groups = 1;
    Duration m_took{};
};

} // namespace leash
