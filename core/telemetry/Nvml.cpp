#include "core/telemetry/Nvml.h"

#include "core/device/PciAddress.h"

#include <array>
#include <dlfcn.h>

namespace leash {
namespace {

// Debian's main archive has no NVML header, so these repeat the layouts that its functions fill in.
struct PciInfo {
    std::array<char, 16> legacyAddress;
    unsigned domain, bus, device, deviceId, subsystemId;
    std::array<char, 32> address;
};
struct Utilization {
    unsigned gpu, memory;
};
struct Memory {
    unsigned long long total, free, used;
};
struct FanSpeed {
    unsigned version = sizeof(FanSpeed) | 1U << 24;
    unsigned fan = 0;
    unsigned rpm = 0;
};

constexpr unsigned gpuTemperature = 0;
constexpr unsigned graphicsClock = 0;

} // namespace

/// It stays loaded for good: its threads outlive nvmlShutdown.
class NvmlCard::Library {
public:
    /// False if the function is missing or fails.
    template <class... Args>
    bool call(const char* name, Args... args) const
    {
        void* function = m_handle ? dlsym(m_handle, name) : nullptr;
        return function && reinterpret_cast<int (*)(Args...)>(function)(args...) == 0;
    }

private:
    void* m_handle = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
};

std::vector<NvmlCard> NvmlCard::findAll()
{
    const auto library = std::make_shared<Library>();
    std::vector<NvmlCard> cards;
    unsigned count = 0;
    if (!library->call("nvmlInit_v2") || !library->call("nvmlDeviceGetCount_v2", &count))
        return cards;

    for (unsigned index = 0; index < count; ++index) {
        NvmlCard card;
        PciInfo pci{};
        std::array<char, 96> name{};
        if (!library->call("nvmlDeviceGetHandleByIndex_v2", index, &card.m_device)
            || !library->call("nvmlDeviceGetPciInfo_v3", card.m_device, &pci))
            continue;
        card.m_library = library;
        card.m_name = library->call("nvmlDeviceGetName", card.m_device, name.data(), unsigned{name.size()})
            ? name.data()
            : "NVIDIA GPU";
        card.m_pci = pciAddress({pci.domain, pci.bus, pci.device, 0});
        cards.push_back(std::move(card));
    }
    return cards;
}

Reading NvmlCard::read()
{
    const auto ask = [&](const char* name, auto... args) { return m_library->call(name, m_device, args...); };
    Reading reading;
    if (Utilization utilization{}; ask("nvmlDeviceGetUtilizationRates", &utilization))
        reading.busyPercent = utilization.gpu;
    if (Memory memory{}; ask("nvmlDeviceGetMemoryInfo", &memory)) {
        reading.vramUsedBytes = memory.used;
        reading.vramTotalBytes = memory.total;
    }
    if (unsigned degrees = 0; ask("nvmlDeviceGetTemperature", gpuTemperature, &degrees))
        reading.temperaturesC["gpu"] = degrees;
    if (unsigned milliwatts = 0; ask("nvmlDeviceGetPowerUsage", &milliwatts))
        reading.powerW = milliwatts / 1000.0;
    if (unsigned megahertz = 0; ask("nvmlDeviceGetClockInfo", graphicsClock, &megahertz))
        reading.clockMhz = megahertz;
    if (FanSpeed speed; ask("nvmlDeviceGetFanSpeedRPM", &speed))
        reading.fanRpm = speed.rpm;
    return reading;
}

} // namespace leash
