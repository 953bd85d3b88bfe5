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

private:
    fs::path m_folder;
    std::optional<std::string> m_gpuId;
};

} // namespace leash
