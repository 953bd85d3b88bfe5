#include "core/monitor/sensors/Amdgpu.h"

#include "core/base/Files.h"
#include "core/base/PciAddress.h"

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

AmdgpuSensor::AmdgpuSensor(const SysfsCard& card)
    : m_pci(card.pci)
    , m_sysfs(card)
    , m_device(nullptr, amdgpu_device_deinitialize)
    , m_context(nullptr, amdgpu_cs_ctx_free)
{
}

bool AmdgpuSensor::open()
{
    const auto node = renderNodeOf(m_pci);
    const FileDescriptor file(node ? ::open(node->c_str(), O_RDWR | O_CLOEXEC) : -1);
    std::uint32_t major = 0;
    std::uint32_t minor = 0;
    amdgpu_device_handle device = nullptr;
    if (!file || amdgpu_device_initialize(file.number(), &major, &minor, &device) != 0)
        return false;
    m_device.reset(device);
    watchForResets();
    return true;
}

std::optional<std::string> AmdgpuSensor::marketingName() const
{
    const char* name = m_device ? amdgpu_get_marketing_name(m_device.get()) : nullptr;
    return name ? std::optional<std::string>(name) : std::nullopt;
}

Reading AmdgpuSensor::read(Instant now)
{
    auto reading = m_sysfs.read(now);
    if (!m_device && now >= m_openDue && !open())
        m_openDue = now + 10s;
    if (m_device) {
        fillGaps(reading);
        reading.reset = pollReset();
    }
    return reading;
}

void AmdgpuSensor::fillGaps(Reading& reading) const
{
    const auto sensor = [&](unsigned kind) {
        std::uint32_t value = 0;
        return amdgpu_query_sensor_info(m_device.get(), kind, sizeof value, &value) == 0 ? std::optional<double>(value)
                                                                                         : std::nullopt;
    };
    const auto fill = [&](std::optional<double>& gap, unsigned kind) { gap = gap ? gap : unlessStandIn(sensor(kind)); };
    fill(reading.powerW, AMDGPU_INFO_SENSOR_GPU_AVG_POWER);
    fill(reading.powerW, inputPowerSensor);
    fill(reading.clockMhz, AMDGPU_INFO_SENSOR_GFX_SCLK);
    fill(reading.memoryClockMhz, AMDGPU_INFO_SENSOR_GFX_MCLK);
    fill(reading.busyPercent, AMDGPU_INFO_SENSOR_GPU_LOAD);
    if (reading.busyPercent > 100)
        reading.busyPercent.reset();
    if (const auto millidegrees = reading.temperaturesC.empty() ? sensor(AMDGPU_INFO_SENSOR_GPU_TEMP) : std::nullopt) {
        if (const auto degrees = unlessStandIn(*millidegrees / 1000))
            reading.temperaturesC["edge"] = *degrees;
    }

    if (drm_amdgpu_memory_info memory{};
        !reading.vramUsedBytes && amdgpu_query_info(m_device.get(), AMDGPU_INFO_MEMORY, sizeof memory, &memory) == 0) {
        reading.vramUsedBytes = memory.vram.heap_usage;
        reading.vramTotalBytes = memory.vram.total_heap_size;
        reading.gttUsedBytes = memory.gtt.heap_usage;
        reading.gttTotalBytes = memory.gtt.total_heap_size;
    }
}

/// A context learns of every reset since it was made, whoever caused it, so an idle one is a detector.
void AmdgpuSensor::watchForResets()
{
    amdgpu_context_handle context = nullptr;
    m_context.reset(amdgpu_cs_ctx_create(m_device.get(), &context) == 0 ? context : nullptr);
}

std::optional<Reset> AmdgpuSensor::pollReset()
{
    std::uint64_t flags = 0;
    if (m_context
        && (amdgpu_cs_query_reset_state2(m_context.get(), &flags) != 0 || !(flags & AMDGPU_CTX_QUERY2_FLAGS_RESET)))
        return std::nullopt;
    watchForResets();
    if (flags == 0)
        return std::nullopt;
    return Reset{flags & AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST ? "the driver reset the card, and its memory was lost"
                                                          : "the driver reset the card"};
}

} // namespace leash
