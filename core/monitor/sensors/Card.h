#pragma once

#include "core/monitor/sensors/Sensor.h"
#include "core/monitor/sensors/Watchdog.h"

#include <memory>

namespace leash {

/// A piece of hardware that can be watched, whether or not OpenCL knows it.
struct CardInfo {
    std::string name;
    std::string driver;
    std::optional<std::string> pci;
    std::optional<std::string> pciId;
    std::string source; // where its readings come from, for people
    Watchdog watchdog;

    /// Equal to the key of the OpenCL devices that run on it.
    std::string key() const { return pci.value_or("cpu"); }
};

struct Card {
    CardInfo info;
    std::unique_ptr<Sensor> sensor;
    std::optional<SysfsCard> sysfs;
};

/// The graphics cards, in the order of their PCI addresses. One that is asleep is left so.
std::vector<Card> findCards(const Roots& roots);
Card cardOf(const SysfsCard& sysfs, const Roots& roots);

} // namespace leash
