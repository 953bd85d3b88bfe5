#include "core/cutting/driver/Device.h"

#include "core/base/Folders.h"
#include "core/base/PciAddress.h"
#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash {
namespace {

/// For what only some vendors' drivers answer.
template <class T>
std::optional<T> askIfKnown(const cl::Device& device, cl_device_info question)
{
    T answer{};
    return clGetDeviceInfo(device(), question, sizeof answer, &answer, nullptr) == CL_SUCCESS ? std::optional(answer)
                                                                                              : std::nullopt;
}

std::optional<std::string> pciOf(const cl::Device& device)
{
    constexpr cl_device_info nvidiaBus = 0x4008;
    constexpr cl_device_info nvidiaSlot = 0x4009;
    constexpr cl_device_info amdTopology = 0x4037;

    if (const auto pci = askIfKnown<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR))
        return pciAddress({pci->pci_domain, pci->pci_bus, pci->pci_device, pci->pci_function});
    if (const auto topology = askIfKnown<AmdTopology>(device, amdTopology); topology && locationOf(*topology))
        return pciAddress(locationOf(*topology).value_or(PciLocation{}));
    const auto bus = askIfKnown<cl_uint>(device, nvidiaBus);
    const auto slot = askIfKnown<cl_uint>(device, nvidiaSlot);
    return bus && slot ? std::optional(pciAddress({std::nullopt, *bus, *slot / 8, *slot % 8})) : std::nullopt;
}

/// ROCm's name for a card is its instruction set, such as "gfx1101".
std::string nameOf(const cl::Device& device)
{
    constexpr cl_device_info amdBoardName = 0x4038;
    const auto board = askIfKnown<std::array<char, 256>>(device, amdBoardName).value_or(std::array<char, 256>{});
    const auto boardName = trimmed({board.data(), board.size()});
    const auto name = device.getInfo<CL_DEVICE_NAME>();
    return boardName.empty() ? std::string(trimmed(name)) : fmt::format("{} ({})", boardName, trimmed(name));
}

} // namespace

DeviceInfo infoOf(const cl::Device& device)
{
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    const auto type = device.getInfo<CL_DEVICE_TYPE>();
    auto sides = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    sides.resize(3, 1);
    const auto extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
    return {.name = nameOf(device),
            .platform = platform.getInfo<CL_PLATFORM_NAME>(),
            .driverVersion = device.getInfo<CL_DRIVER_VERSION>(),
            .type = (type & CL_DEVICE_TYPE_CPU) ? DeviceType::Cpu
                : (type & CL_DEVICE_TYPE_GPU)   ? DeviceType::Gpu
                                                : DeviceType::Other,
            .pci = (type & CL_DEVICE_TYPE_CPU) ? std::nullopt : pciOf(device),
            .vendorId = device.getInfo<CL_DEVICE_VENDOR_ID>(),
            .computeUnits = std::max(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), 1U),
            .clockMhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
            .memoryBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
            .largestBuffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
            .localBytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
            .largestGroup = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
            .largestGroupSides = {sides[0], sides[1], sides[2]},
            .addressBits = device.getInfo<CL_DEVICE_ADDRESS_BITS>(),
            .hasDoubles = extensions.find("cl_khr_fp64") != std::string::npos,
            .extensions = extensions};
}

FoundDevices findDevices()
{
    // Rusticl offers no device unless it is asked to.
    setenv("RUSTICL_ENABLE", "radeonsi,iris", 0);
    // PoCL offers none without a cache to write to, so drivers follow ours when a read-only home has moved it.
    setenv("XDG_CACHE_HOME", folders::cache().parent_path().c_str(), 1);

    FoundDevices found;
    if (cl_uint count = 0; clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0)
        return found;
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const auto& platform : platforms) {
        std::vector<cl::Device> devices;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
        for (const auto& device : devices) {
            found.infos.emplace_back(infoOf(device)).index = found.handles.size();
            found.handles.push_back(device);
        }
    }
    return found;
}

Device::Device(const cl::Device& device, DeviceInfo description)
    : Device(device, std::move(description), cl::Context(device))
{
}

Device::Device(const cl::Device& device, DeviceInfo description, cl::Context existing)
    : info(std::move(description))
    , handle(device)
    , context(std::move(existing))
    , queue(context, device, CL_QUEUE_PROFILING_ENABLE)
{
}

Device Device::open(const std::optional<std::string>& wanted)
{
    const auto found = findDevices();
    const auto& info = chooseDevice(found.infos, wanted);
    return {found.handles.at(info.index), info};
}

} // namespace leash
