#include "core/monitor/sensors/Card.h"

#include "core/monitor/sensors/Amdgpu.h"
#include "core/monitor/sensors/Nvml.h"
#include "core/monitor/sensors/Udev.h"

#include <fmt/format.h>

#include <algorithm>

namespace leash {
namespace {

std::string listedNameOf(const SysfsCard& card)
{
    static const std::map<std::string, std::string_view> vendors{
        {"1002", "AMD "}, {"10DE", "NVIDIA "}, {"8086", "Intel "}};
    const auto vendor = vendors.find(card.pciId.substr(0, 4));
    return fmt::format("{}{}", vendor == vendors.end() ? "" : vendor->second,
                       modelOf(card.pciId).value_or("GPU " + card.pciId));
}

Card nvidiaCard(std::unique_ptr<NvmlSensor> sensor, const std::optional<SysfsCard>& sysfs)
{
    CardInfo info{.name = sensor->name().value_or(sysfs ? listedNameOf(*sysfs) : "NVIDIA GPU"),
                  .driver = "nvidia",
                  .pci = sensor->pci(),
                  .pciId = sysfs ? std::optional(sysfs->pciId) : std::nullopt,
                  .source = "NVML",
                  .watchdog = nvidiaWatchdog(sensor->drivesDisplay())};
    return {std::move(info), std::move(sensor), sysfs};
}

} // namespace

Card cardOf(const SysfsCard& sysfs, const Roots& roots)
{
    if (roots.isLive() && sysfs.driver == "nvidia") {
        auto sensor = std::make_unique<NvmlSensor>(sysfs.pci);
        if (!sysfs.isAsleep())
            sensor->open();
        return nvidiaCard(std::move(sensor), sysfs);
    }
    Card card{{textOf(sysfs.device / "product_name").value_or(listedNameOf(sysfs)), sysfs.driver, sysfs.pci,
               sysfs.pciId, "sysfs", watchdogOf(sysfs, roots)},
              std::make_unique<SysfsSensor>(sysfs),
              sysfs};
    if (roots.isLive() && sysfs.driver == "amdgpu") {
        auto sensor = std::make_unique<AmdgpuSensor>(sysfs);
        if (!sysfs.isAsleep() && sensor->open()) {
            card.info.name = sensor->marketingName().value_or(card.info.name);
            card.info.source = "sysfs and libdrm";
        }
        card.sensor = std::move(sensor);
    }
    return card;
}

std::vector<Card> findCards(const Roots& roots)
{
    std::vector<Card> cards;
    for (const auto& sysfs : SysfsCard::findAll(roots.sys))
        cards.push_back(cardOf(sysfs, roots));

    // A sandbox can have NVIDIA's driver and no sysfs to show for it.
    if (roots.isLive() && std::ranges::none_of(cards, [](const Card& card) { return card.info.driver == "nvidia"; })) {
        for (auto& sensor : NvmlSensor::findAll())
            cards.push_back(nvidiaCard(std::move(sensor), std::nullopt));
    }
    std::ranges::sort(cards, {}, [](const Card& card) { return card.info.pci; });
    return cards;
}

} // namespace leash
