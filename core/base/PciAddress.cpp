#include "core/base/PciAddress.h"

#include <fmt/format.h>

namespace leash {

std::optional<PciLocation> locationOf(const AmdTopology& topology)
{
    constexpr std::uint8_t pciExpress = 1;
    if (topology[0] != pciExpress)
        return std::nullopt;
    return PciLocation{std::nullopt, topology[21], topology[22], topology[23]};
}

std::string pciAddress(const PciLocation& location, const fs::path& sysfs)
{
    const auto rest = fmt::format(":{:02x}:{:02x}.{:x}", location.bus, location.device, location.function);
    std::error_code ignored;
    for (const fs::path& device : fs::directory_iterator(sysfs / "bus/pci/devices", ignored)) {
        if (!location.domain && device.string().ends_with(rest) && fs::exists(device / "drm", ignored))
            return device.filename();
    }
    return fmt::format("{:04x}{}", location.domain.value_or(0), rest);
}

} // namespace leash
