#pragma once

#include <vulkan/vulkan_core.h>

/// Our place in the loader's chain of layers.
namespace leash::layer::vulkan {

PFN_vkVoidFunction findInstanceCall(VkInstance handle, const char* name);
PFN_vkVoidFunction findDeviceCall(VkDevice handle, const char* name);

} // namespace leash::layer::vulkan
