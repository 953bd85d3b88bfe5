#pragma once

#include "core/base/Time.h"

#include <random>

namespace leash {

/// Chooses which of one queue's brief launches are timed, since timing one costs as much as several. It is about one
/// in each slice, at random so that no pattern of costs can keep out of sight. At first, and after any surprise, it is
/// all of them.
class TimingSampler {
public:
    /// False while all are timed.
    bool isSampling() const { return m_allTimedFor == 0; }

    /// Whether the next launch is to be timed. It is priced at this part of a usual batch. `rarity` makes the runs
    /// between timed launches that many times longer.
    bool takes(double size, double rarity);

    /// The launches of a batch came over this part of a slice, up to the start of the next batch.
    void noteBatch(unsigned launches, double slices);

    /// A batch with untimed launches took what they were priced at, or did not.
    void noteAgreement(unsigned launches);
    void noteSurprise();

private:
    static constexpr unsigned fewestAfterSurprise = 64;

    unsigned m_allTimedFor = fewestAfterSurprise;
    unsigned m_nextAllTimedFor = fewestAfterSurprise;
    double m_trustedRun = 1; // of untimed launches, on average
    double m_runLeft = 0;    // as a part of the average run

    double m_recentLaunches = 1;
    double m_recentSlices = 0;
    std::minstd_rand m_random;
};

} // namespace leash
