#pragma once

#include "core/cutting/sizing/CutOptions.h"
#include "core/cutting/sizing/KernelProfile.h"
#include "core/cutting/sizing/Trust.h"

#include <array>
#include <atomic>
#include <mutex>

namespace leash {

/// How one launch goes to the device.
struct Way {
    Protection cut = Protection::Whole; // that is, as it is
    bool isTrusted = false;
    bool isBearableUncut = false; // so it need not wait for a twin to be built

    /// For cutting by range, also as a step down.
    struct Groups {
        std::uint64_t first = 1;
        std::optional<std::uint64_t> most; // that are bearable if each does all that it can
        Duration firstTake{};              // zero until the kernel has been measured
    } groups;
};

/// Chooses the way of each of one kernel's launches on one device: the least cutting that keeps its dispatches brief.
/// Threads may share it.
class WayChooser {
public:
    WayChooser(const Analysis& analysis, const CutOptions& options, Duration slice, const KernelProfile& profile = {});

    /// `slice` is the one in force, which `auto` can shorten.
    Way choose(const Forecast& launch, Duration slice) const;

    /// Before learn(), for a launch that ran as a twin; see CutKernel::slowdown().
    void noteSlowdown(double slowdown);

    void learn(const Forecast& launch, const Way& way, Duration took, Duration longestDispatch);

    /// Changes whenever a choice may.
    std::uint64_t revision() const { return m_launches + 1; }

    /// What its last launch took; zero before the first.
    Duration last() const { return m_last; }

    /// Brings its own part of a profile up to date.
    void revise(KernelProfile& profile) const;

private:
    double ratio() const { return std::ranges::min(m_ratios); }
    bool fitsUncut(const Forecast& launch, Duration expected, Duration slice) const;
    Way::Groups groupsFor(const Forecast& launch, Duration slice) const;
    Way onTrust(const Forecast& launch, Duration slice) const;

    Protection m_needed;
    bool m_waitsForOtherGroups;
    bool m_isFinest;
    bool m_mayTrust;
    Duration m_slice;

    mutable std::mutex m_mutex;
    Trust m_trust;
    std::array<double, 2> m_ratios; // the latest; one slow launch may only have met with a busy device
    bool m_isMeasured;
    Duration m_measuredSize{}; // the forecast of the launch that the last ratio is from
    std::atomic<std::uint64_t> m_launches = 0;
    std::atomic<Duration> m_last{};
};

} // namespace leash
