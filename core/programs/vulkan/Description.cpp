#include "core/programs/vulkan/Description.h"

#include "core/base/PciAddress.h"

#include <span>
#include <thread>

namespace leash::layer::vulkan {
namespace {

/// For a GPU that does not say. Too few only make the first parts of a long dispatch smaller.
constexpr std::uint64_t usualComputeUnits = 16;

} // namespace

Describer::Describer(VkInstance instance, PFN_vkGetInstanceProcAddr find)
    : m_getProperties(reinterpret_cast<decltype(m_getProperties)>(find(instance, "vkGetPhysicalDeviceProperties2")))
    , m_getMemory(reinterpret_cast<decltype(m_getMemory)>(find(instance, "vkGetPhysicalDeviceMemoryProperties")))
    , m_getFamilies(
          reinterpret_cast<decltype(m_getFamilies)>(find(instance, "vkGetPhysicalDeviceQueueFamilyProperties")))
    , m_getExtensions(
          reinterpret_cast<decltype(m_getExtensions)>(find(instance, "vkEnumerateDeviceExtensionProperties")))
{
}

DeviceInfo Describer::infoOf(VkPhysicalDevice device) const
{
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it in
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceShaderCorePropertiesAMD amd{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    const auto extensions = extensionsOf(device);
    const auto ask = [&](const char* extension, auto& answer) {
        if (extensions.contains(extension))
            answer.pNext = std::exchange(all.pNext, &answer);
        return extensions.contains(extension);
    };
    const bool hasPci = ask(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, pci);
    ask(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, driver);
    ask(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME, amd);
    ask(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME, nvidia);
    m_getProperties(device, &all);

    const bool isCpu = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    const auto units = isCpu ? std::thread::hardware_concurrency()
                             : nvidia.shaderSMCount
            + amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray;
    DeviceInfo info{.name = all.properties.deviceName,
                    .platform = "Vulkan",
                    .driverVersion = driver.driverInfo,
                    .type = isCpu ? DeviceType::Cpu : DeviceType::Gpu,
                    .vendorId = all.properties.vendorID,
                    .computeUnits = units > 0 ? units : usualComputeUnits,
                    .apis = {Api::Vulkan}};
    if (hasPci && !isCpu)
        info.pci = pciAddress({pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction});

    VkPhysicalDeviceMemoryProperties memory{};
    m_getMemory(device, &memory);
    for (const auto& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
        if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info.memoryBytes = std::max(info.memoryBytes, heap.size);
    }
    return info;
}

VkPhysicalDeviceProperties Describer::propertiesOf(VkPhysicalDevice device) const
{
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    m_getProperties(device, &all);
    return all.properties;
}

std::vector<VkQueueFamilyProperties> Describer::familiesOf(VkPhysicalDevice device) const
{
    std::uint32_t count = 0;
    m_getFamilies(device, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    m_getFamilies(device, &count, families.data());
    return families;
}

std::set<std::string> Describer::extensionsOf(VkPhysicalDevice device) const
{
    std::uint32_t count = 0;
    m_getExtensions(device, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> extensions(count);
    m_getExtensions(device, nullptr, &count, extensions.data());
    std::set<std::string> names;
    for (const auto& extension : extensions)
        names.emplace(extension.extensionName);
    return names;
}

} // namespace leash::layer::vulkan
