#include "core/telemetry/Card.h"

#include "core/telemetry/Amdgpu.h"
#include "core/telemetry/CpuLoad.h"
#include "core/telemetry/Nvml.h"
#include "core/telemetry/Sysfs.h"

#include <algorithm>

namespace leash {
namespace {

/// sysfs has more sensors and finer units, but files are missing on some cards and in some sandboxes; libdrm needs
/// leave to open the render node. Each covers for the other.
class AmdSensor : public Sensor {
public:
    explicit AmdSensor(SysfsCard sysfs)
        : m_sysfs(std::move(sysfs))
    {
    }

    /// Null while the card sleeps.
    AmdgpuCard* libdrm()
    {
        if (m_sysfs.isAsleep())
            return nullptr;
        if (!std::exchange(m_hasTriedLibdrm, true))
            m_libdrm = AmdgpuCard::open(m_sysfs.pci());
        return m_libdrm.get();
    }

    Reading read() override
    {
        auto reading = m_sysfs.read();
        if (auto* card = libdrm())
            reading.fillGapsFrom(card->read());
        return reading;
    }

private:
    SysfsCard m_sysfs;
    std::unique_ptr<AmdgpuCard> m_libdrm;
    bool m_hasTriedLibdrm = false;
};

Card cardOf(const SysfsCard& sysfs, bool isLive)
{
    Card card{sysfs.productName().value_or(sysfs.genericName()), sysfs.driver(), sysfs.pci(), "sysfs"};
    if (!isLive || sysfs.driver() != "amdgpu") {
        card.sensor = std::make_unique<SysfsCard>(sysfs);
        return card;
    }
    auto sensor = std::make_unique<AmdSensor>(sysfs);
    if (const auto* libdrm = sensor->libdrm()) {
        card.name = libdrm->marketingName().value_or(card.name);
        card.source = "sysfs and libdrm";
    }
    card.sensor = std::move(sensor);
    return card;
}

} // namespace

std::vector<Card> findCards()
{
    std::vector<Card> cards;
    for (const auto& card : NvmlCard::findAll())
        cards.push_back({card.name(), "nvidia", card.pci(), "NVML", std::make_unique<NvmlCard>(card)});
    for (const auto& sysfs : SysfsCard::findAll("/sys")) {
        if (std::ranges::count(cards, sysfs.pci(), &Card::key) == 0)
            cards.push_back(cardOf(sysfs, true));
    }
    cards.push_back({"CPU", "cpu", std::nullopt, "CPU load", std::make_unique<CpuLoad>()});
    return cards;
}

std::vector<Card> findCardsIn(const fs::path& sysfs)
{
    std::vector<Card> cards;
    for (const auto& card : SysfsCard::findAll(sysfs))
        cards.push_back(cardOf(card, false));
    return cards;
}

} // namespace leash
