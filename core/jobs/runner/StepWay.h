#pragma once

#include "core/cap/board/Seat.h"
#include "core/cutting/dispatch/CutKernel.h"

namespace leash {

/// The way of one step's launches: as it is chosen at first, and again as they are measured.
class StepWay {
public:
    StepWay(const Launch& launch, const Analysis& analysis, const DeviceInfo& device, CutOptions options);

    const Way& way() const { return m_way; }
    const KernelProfile& profile() const { return m_profile; }

    void noteDispatch(const CutKernel& kernel, const DispatchRecord& record);

    /// Between launches: changes to a finer cut if they have turned out to need one, and returns whether it did.
    bool refine(Duration slice);

    /// Keeps what has been learnt for later jobs.
    void remember(const CutKernel& kernel, const Cutter& cutter);

private:
    std::string m_profileKey;
    KernelProfile m_profile;
    Forecast m_forecast;
    WayChooser m_chooser;
    Way m_way;
    Duration m_took{}; // by the current launch, so far
};

} // namespace leash
