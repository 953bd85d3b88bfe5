// libgpuleash-vulkan.so: the Vulkan layer that `gpuleash run` puts into a program.

#include "core/programs/vulkan/LoaderChain.h"

#include <vulkan/vk_layer.h>

#include <algorithm>

extern "C" [[gnu::visibility("default")]] VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface)
{
    interface->loaderLayerInterfaceVersion = std::min(interface->loaderLayerInterfaceVersion, 2U);
    interface->pfnGetInstanceProcAddr = leash::layer::vulkan::findInstanceCall;
    interface->pfnGetDeviceProcAddr = leash::layer::vulkan::findDeviceCall;
    interface->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
