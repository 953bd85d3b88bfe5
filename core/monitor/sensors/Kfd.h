#pragma once

#include "core/monitor/sensors/Attribute.h"
#include "core/monitor/sensors/Sensor.h"

namespace leash {

/// ROCm's processes on one AMD card. They bypass the DRM scheduler, so they have memory but no engine time.
class Kfd {
public:
    Kfd(const fs::path& sysfs, const std::string& pci);

    /// Adds them to those that DRM knows, and says whether there are any.
    bool addTo(std::vector<ProcessUse>& processes) const;

    /// The card's instruction set, as in 110001 for gfx1101. Nothing if ROCm cannot reach the card.
    std::optional<unsigned> target() const { return m_target; }

private:
    fs::path m_folder;
    std::optional<std::string> m_gpuId;
    std::optional<unsigned> m_target;
};

} // namespace leash
