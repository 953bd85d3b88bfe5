#pragma once

#include "core/monitor/sensors/Card.h"

namespace leash {

/// What /etc/os-release says.
struct Distribution {
    std::string name;
    std::vector<std::string> family; // its own id, and then those that it is like
    std::optional<double> version;   // absent for one that rolls

    static Distribution from(std::string_view osRelease);
    static Distribution current();
};

/// What decides how a card gets an OpenCL driver.
struct DriverNeed {
    std::string kernelDriver;
    Distribution distribution;
    std::optional<std::pair<int, int>> mesa; // the version that is installed
    std::optional<unsigned> rocmTarget;      // as Kfd::target()
    bool hasRusticl = false;                 // it is installed, and does not offer the card
};

std::string adviceFor(const DriverNeed& need);

} // namespace leash
