#include "core/monitor/sensors/Sysfs.h"

#include <algorithm>
#include <unistd.h>

namespace leash {

std::vector<SysfsCard> SysfsCard::findAll(const fs::path& sysfs)
{
    std::vector<SysfsCard> cards;
    const auto add = [&](const fs::path& drm, const fs::path& device) {
        const auto uevent = textOf(device / "uevent").value_or("");
        const auto field = [&](std::string_view key) { return std::string(fieldOf(uevent, key).value_or("")); };
        if (const auto pci = field("PCI_SLOT_NAME=");
            !pci.empty() && std::ranges::count(cards, pci, &SysfsCard::pci) == 0)
            cards.push_back({drm, device, field("DRIVER="), pci, field("PCI_ID=")});
    };
    for (const auto& name : namesIn(sysfs / "class/drm", "card")) {
        // "card0-DP-1" is a connector.
        if (parseNumber<unsigned>(name.substr(4)))
            add(sysfs / "class/drm" / name, sysfs / "class/drm" / name / "device");
    }
    for (const auto& name : namesIn(sysfs / "bus/pci/drivers/nvidia")) {
        if (name.find(':') != std::string::npos)
            add({}, sysfs / "bus/pci/drivers/nvidia" / name);
    }
    std::ranges::sort(cards, {}, &SysfsCard::pci);
    return cards;
}

bool SysfsCard::isPresent() const
{
    return access((device / "uevent").c_str(), F_OK) == 0;
}

bool SysfsCard::meansAsleep(const std::optional<std::string>& runtimeStatus)
{
    return runtimeStatus == "suspended" || runtimeStatus == "suspending" || runtimeStatus == "resuming";
}

std::optional<Duration> SysfsCard::timeToSleep() const
{
    if (runtimeStatus() != "active" || textOf(device / "power/control") == "on")
        return std::nullopt;
    const auto folder = drm.parent_path();
    for (const auto& connector : namesIn(folder, drm.filename().string() + '-')) {
        if (textOf(folder / connector / "enabled") == "enabled" && textOf(folder / connector / "dpms") != "Off")
            return std::nullopt;
    }
    // NVIDIA's driver keeps timers of its own, and goes down in stages.
    const double delay = numberOf(device / "power/autosuspend_delay_ms", 1000).value_or(driver == "nvidia" ? 15 : 5);
    return delay < 0 ? std::nullopt : std::optional(fromSeconds(std::min(delay, 600.0)));
}

} // namespace leash
