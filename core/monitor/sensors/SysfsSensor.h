#pragma once

#include "core/monitor/sensors/Sensor.h"
#include "core/monitor/sensors/Sysfs.h"

namespace leash {

/// A card's readings from its files: hwmon, which all drivers share, and what amdgpu, i915 and xe add.
class SysfsSensor : public Sensor {
public:
    explicit SysfsSensor(SysfsCard card);

    Reading read(Instant now) override;

    /// The driver's own bookkeeping, which wakes nothing.
    static Reading readMemory(const SysfsCard& card);

private:
    struct Energy {
        Instant time;
        double joules = 0;
    };

    void findHwmon();
    void readHwmon(Instant now, Reading& reading);
    std::optional<double> powerFromEnergy(Instant now);
    void readAmd(Reading& reading);
    void readIntel(Reading& reading) const;

    SysfsCard m_card;
    Instant m_searchDue;
    fs::path m_hwmon;
    std::map<std::string, fs::path> m_thermometers; // by label
    std::optional<Energy> m_energy;
    std::optional<GpuMetrics> m_metrics;
};

} // namespace leash
