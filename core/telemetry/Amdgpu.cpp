#include "core/telemetry/Amdgpu.h"

#include "core/base/Files.h"
#include "core/device/PciAddress.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <span>
#include <xf86drm.h>

namespace leash {
namespace {

/// Newer cards have this in place of the average; libdrm 2.4.114 has no name for it.
constexpr unsigned inputPowerSensor = 0xc;

std::optional<std::string> renderNodeOf(const std::string& pci)
{
    std::array<drmDevicePtr, 64> devices{};
    const int count = std::max(drmGetDevices2(0, devices.data(), devices.size()), 0);
    std::optional<std::string> node;
    for (const auto* device : std::span(devices).first(count)) {
        const auto* bus = device->bustype == DRM_BUS_PCI ? device->businfo.pci : nullptr;
        if (bus && (device->available_nodes & 1 << DRM_NODE_RENDER)
            && pciAddress({bus->domain, bus->bus, bus->dev, bus->func}) == pci)
            node = device->nodes[DRM_NODE_RENDER];
    }
    drmFreeDevices(devices.data(), count);
    return node;
}

} // namespace

std::unique_ptr<AmdgpuCard> AmdgpuCard::open(const std::string& pci)
{
    const auto node = renderNodeOf(pci);
    const FileDescriptor file(node ? ::open(node->c_str(), O_RDWR | O_CLOEXEC) : -1);
    std::uint32_t major = 0;
    std::uint32_t minor = 0;
    amdgpu_device_handle device = nullptr;
    if (!file || amdgpu_device_initialize(file.number(), &major, &minor, &device) != 0)
        return nullptr;
    return std::make_unique<AmdgpuCard>(device);
}

AmdgpuCard::AmdgpuCard(amdgpu_device* device)
    : m_device(device, amdgpu_device_deinitialize)
{
}

std::optional<std::string> AmdgpuCard::marketingName() const
{
    const char* name = amdgpu_get_marketing_name(m_device.get());
    return name ? std::optional<std::string>(name) : std::nullopt;
}

Reading AmdgpuCard::read()
{
    const auto sensor = [&](unsigned kind) {
        std::uint32_t value = 0;
        return amdgpu_query_sensor_info(m_device.get(), kind, sizeof value, &value) == 0 ? std::optional<double>(value)
                                                                                         : std::nullopt;
    };
    Reading reading{.powerW = sensor(AMDGPU_INFO_SENSOR_GPU_AVG_POWER),
                    .clockMhz = sensor(AMDGPU_INFO_SENSOR_GFX_SCLK)};
    if (!reading.powerW)
        reading.powerW = sensor(inputPowerSensor);
    if (const auto load = sensor(AMDGPU_INFO_SENSOR_GPU_LOAD); load <= 100)
        reading.busyPercent = load;
    if (const auto millidegrees = sensor(AMDGPU_INFO_SENSOR_GPU_TEMP))
        reading.temperaturesC["edge"] = *millidegrees / 1000;

    if (drm_amdgpu_memory_info memory{};
        amdgpu_query_info(m_device.get(), AMDGPU_INFO_MEMORY, sizeof memory, &memory) == 0) {
        reading.vramUsedBytes = memory.vram.heap_usage;
        reading.vramTotalBytes = memory.vram.total_heap_size;
    }
    return reading;
}

} // namespace leash
