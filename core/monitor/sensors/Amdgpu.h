#pragma once

#include "core/monitor/sensors/SysfsSensor.h"

#include <memory>

struct amdgpu_device;
struct amdgpu_context;

namespace leash {

/// An AMD card through sysfs and libdrm_amdgpu. The first has more sensors and finer units, but files are missing on
/// some cards and in some sandboxes; the second needs leave to open the render node, and alone tells of resets.
class AmdgpuSensor : public Sensor {
public:
    explicit AmdgpuSensor(const SysfsCard& card);

    /// Wakes the card. False if it has no render node that we may open.
    bool open();
    std::optional<std::string> marketingName() const;

    Reading read(Instant now) override;

private:
    void fillGaps(Reading& reading) const;
    std::optional<Reset> pollReset();
    void watchForResets();

    std::string m_pci;
    SysfsSensor m_sysfs;
    Instant m_openDue;
    std::unique_ptr<amdgpu_device, int (*)(amdgpu_device*)> m_device;
    std::unique_ptr<amdgpu_context, int (*)(amdgpu_context*)> m_context;
};

} // namespace leash
