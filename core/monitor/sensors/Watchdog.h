#pragma once

#include "core/monitor/sensors/Sysfs.h"

namespace leash {

/// How long a driver lets one piece of work hold a card before it resets it.
struct Watchdog {
    std::optional<Duration> limit; // the shortest that a dispatch can trip, if there is one and it is known
    std::string text = "unknown";
};

Watchdog watchdogOf(const SysfsCard& card, const Roots& roots);

/// NVIDIA's driver does not give its limit away.
Watchdog nvidiaWatchdog(std::optional<bool> drivesDisplay);

} // namespace leash
