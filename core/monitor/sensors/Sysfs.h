#pragma once

#include "core/base/Time.h"
#include "core/monitor/sensors/Attribute.h"

namespace leash {

/// A graphics card as the kernel shows it under /sys. Nothing here wakes it.
struct SysfsCard {
    /// In the order of their PCI addresses.
    static std::vector<SysfsCard> findAll(const fs::path& sysfs);

    fs::path drm; // class/drm/cardN, which NVIDIA's driver need not have
    fs::path device;
    std::string driver;
    std::string pci;
    std::string pciId; // "1002:73BF"

    bool isPresent() const;
    std::optional<std::string> runtimeStatus() const { return textOf(device / "power/runtime_status"); }
    bool isAsleep() const { return meansAsleep(runtimeStatus()); }
    static bool meansAsleep(const std::optional<std::string>& runtimeStatus);

    /// How long it has to be left alone to fall asleep; nothing if it is not allowed to, or drives a display.
    std::optional<Duration> timeToSleep() const;

    /// Its names under /dev/dri.
    std::vector<std::string> nodes() const { return namesIn(device / "drm"); }
};

} // namespace leash
