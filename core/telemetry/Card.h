#pragma once

#include "core/base/Files.h"
#include "core/telemetry/Sensor.h"

#include <memory>
#include <vector>

namespace leash {

/// A piece of hardware that can be watched, whether or not OpenCL knows it.
struct Card {
    std::string name;
    std::string driver;
    std::optional<std::string> pci;
    std::string source; // where its readings come from, for people
    std::unique_ptr<Sensor> sensor;

    /// Equal to the key of the OpenCL devices that run on it.
    std::string key() const { return pci.value_or("cpu"); }
};

/// This machine's graphics cards, and then its CPU.
std::vector<Card> findCards();

/// The cards in a folder that stands in for /sys, read through it alone.
std::vector<Card> findCardsIn(const fs::path& sysfs);

} // namespace leash
