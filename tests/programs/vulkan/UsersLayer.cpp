// A user's own Vulkan layer. From submit number LOSE_DEVICE_AT on, it says that the device is lost. With
// LINGER_AFTER_SIGNALS, vkSignalSemaphore returns late, as it does when the thread loses the processor.

#include <vulkan/vk_layer.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <utility>

namespace {

PFN_vkGetInstanceProcAddr nextForInstance;
PFN_vkGetDeviceProcAddr nextForDevice;
PFN_vkQueueSubmit nextSubmit;
PFN_vkSignalSemaphore nextSignal;
VkInstance theInstance;

template <class Link>
auto* takeLink(const void* chain, VkStructureType type)
{
    auto* link = const_cast<Link*>(static_cast<const Link*>(chain));
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = const_cast<Link*>(static_cast<const Link*>(link->pNext));
    return std::exchange(link->u.pLayerInfo, link->u.pLayerInfo->pNext);
}

VkResult createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* instance)
{
    nextForInstance = takeLink<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                          ->pfnNextGetInstanceProcAddr;
    const auto result =
        reinterpret_cast<PFN_vkCreateInstance>(nextForInstance(nullptr, "vkCreateInstance"))(info, allocator, instance);
    theInstance = *instance;
    return result;
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* device)
{
    nextForDevice = takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
                        ->pfnNextGetDeviceProcAddr;
    const auto result = reinterpret_cast<PFN_vkCreateDevice>(nextForInstance(theInstance, "vkCreateDevice"))(
        physical, info, allocator, device);
    nextSubmit = reinterpret_cast<PFN_vkQueueSubmit>(nextForDevice(*device, "vkQueueSubmit"));
    nextSignal = reinterpret_cast<PFN_vkSignalSemaphore>(nextForDevice(*device, "vkSignalSemaphore"));
    return result;
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* infos, VkFence fence)
{
    static long left = std::strtol(std::getenv("LOSE_DEVICE_AT"), nullptr, 10);
    return --left <= 0 ? VK_ERROR_DEVICE_LOST : nextSubmit(queue, count, infos, fence);
}

VkResult signalAndLinger(VkDevice device, const VkSemaphoreSignalInfo* info)
{
    const auto result = nextSignal(device, info);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return result;
}

PFN_vkVoidFunction findForDevice(VkDevice device, const char* name)
{
    if (std::string_view(name) == "vkQueueSubmit" && std::getenv("LOSE_DEVICE_AT"))
        return reinterpret_cast<PFN_vkVoidFunction>(submit);
    if (std::string_view(name) == "vkSignalSemaphore" && std::getenv("LINGER_AFTER_SIGNALS"))
        return reinterpret_cast<PFN_vkVoidFunction>(signalAndLinger);
    return nextForDevice(device, name);
}

PFN_vkVoidFunction findForInstance(VkInstance instance, const char* name)
{
    if (std::string_view(name) == "vkCreateInstance")
        return reinterpret_cast<PFN_vkVoidFunction>(createInstance);
    return std::string_view(name) == "vkCreateDevice" ? reinterpret_cast<PFN_vkVoidFunction>(createDevice)
                                                      : nextForInstance(instance, name);
}

} // namespace

extern "C" VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface)
{
    interface->pfnGetInstanceProcAddr = findForInstance;
    interface->pfnGetDeviceProcAddr = findForDevice;
    return VK_SUCCESS;
}
