#pragma once

#include "core/base/Files.h"
#include "core/telemetry/Sensor.h"

#include <vector>

namespace leash {

/// A graphics card as the kernel shows it under /sys/class/drm.
class SysfsCard : public Sensor {
public:
    /// In the order of their PCI addresses.
    static std::vector<SysfsCard> findAll(const fs::path& sysfs);

    const std::string& driver() const { return m_driver; }
    const std::string& pci() const { return m_pci; }
    std::optional<std::string> productName() const;
    std::string genericName() const;

    /// Reading most of a sleeping card's files would wake it.
    bool isAsleep() const;

    Reading read() override;

private:
    explicit SysfsCard(fs::path device);

    fs::path m_device;
    std::string m_driver;
    std::string m_pci;
    std::string m_pciId;
};

} // namespace leash
