#pragma once

#include "core/cutting/dispatch/CutKernel.h"

namespace leash::layer {

/// Learns from one kernel's launches, for its later ones and for later runs. Threads may share it.
class KernelProfiler {
public:
    /// `profile` is what earlier runs have left in the cache under `key`.
    KernelProfiler(const Analysis& analysis, Duration slice, std::string key, KernelProfile profile);

    const WayChooser& chooser() const { return m_chooser; }
    KernelProfile profile() const;

    /// Before learn(), for a launch that ran as a twin.
    void noteTwin(const CutKernel& kernel, const Cutter& cutter);

    void learn(const Forecast& launch, const Way& way, Duration took, Duration longestDispatch);

private:
    WayChooser m_chooser;
    std::string m_key;

    mutable std::mutex m_mutex;
    KernelProfile m_profile;
    std::uint64_t m_cutLaunches = 0;
};

} // namespace leash::layer
