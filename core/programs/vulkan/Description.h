#pragma once

#include "core/base/DeviceInfo.h"

#include <vulkan/vulkan_core.h>

namespace leash::layer::vulkan {

/// What an instance of Vulkan 1.1 can tell of its devices.
class Describer {
public:
    Describer(VkInstance instance, PFN_vkGetInstanceProcAddr find);

    /// With the key that the same hardware has under the other APIs.
    DeviceInfo infoOf(VkPhysicalDevice device) const;

    VkPhysicalDeviceProperties propertiesOf(VkPhysicalDevice device) const;
    std::vector<VkQueueFamilyProperties> familiesOf(VkPhysicalDevice device) const;

private:
    std::set<std::string> extensionsOf(VkPhysicalDevice device) const;

    PFN_vkGetPhysicalDeviceProperties2 m_getProperties;
    PFN_vkGetPhysicalDeviceMemoryProperties m_getMemory;
    PFN_vkGetPhysicalDeviceQueueFamilyProperties m_getFamilies;
    PFN_vkEnumerateDeviceExtensionProperties m_getExtensions;
};

} // namespace leash::layer::vulkan
