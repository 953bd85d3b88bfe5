#pragma once

#include "core/base/Files.h"

#include <array>
#include <cstdint>

namespace leash {

struct PciLocation {
    std::optional<unsigned> domain; // older queries leave it out
    unsigned bus = 0;
    unsigned device = 0;
    unsigned function = 0;
};

/// The answer to CL_DEVICE_TOPOLOGY_AMD.
using AmdTopology = std::array<std::uint8_t, 24>;
std::optional<PciLocation> locationOf(const AmdTopology& topology);

/// As the kernel writes it: "0000:0c:00.0". A missing domain is that of the display controller at this location.
std::string pciAddress(const PciLocation& location, const fs::path& sysfs = "/sys");

} // namespace leash
