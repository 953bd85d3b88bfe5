#include "core/programs/vulkan/LoaderChain.h"

#include "core/programs/guest/Isolation.h"
#include "core/programs/vulkan/Description.h"
#include "core/programs/vulkan/Queue.h"

namespace leash::layer::vulkan {
namespace {

struct Instance {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr findNext;
    PFN_vkDestroyInstance destroy;
    std::optional<Describer> describer; // absent if the layer is idle
    bool isOfOpenClDriver = false;
};

Registry<void*, Instance> instances;

/// Of devices that are left alone, as when a process has kept the layer in its environment and lost its settings.
Registry<void*, PFN_vkGetDeviceProcAddr> idleDevices;

/// The loader leaves several of these in a chain, for the layers to change as they go.
template <class Link>
Link* loaderLinkIn(const void* chain, VkStructureType type, VkLayerFunction function)
{
    const auto* link = findInChain<Link>(chain, type);
    while (link && link->function != function)
        link = findInChain<Link>(link->pNext, type);
    return const_cast<Link*>(link);
}

VkResult createInstance(const VkInstanceCreateInfo* asked, const VkAllocationCallbacks* allocator, VkInstance* handle)
{
    auto& link = loaderLinkIn<VkLayerInstanceCreateInfo>(asked->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
                                                         VK_LAYER_LINK_INFO)
                     ->u.pLayerInfo;
    const auto findNext = std::exchange(link, link->pNext)->pfnNextGetInstanceProcAddr;
    auto* layer = Layer::find();

    // Version 1.1 takes nothing away, and has what we need to tell cards apart and to cut a dispatch.
    auto info = *asked;
    auto application =
        info.pApplicationInfo ? *info.pApplicationInfo : VkApplicationInfo{VK_STRUCTURE_TYPE_APPLICATION_INFO};
    application.apiVersion = std::max(application.apiVersion, VK_API_VERSION_1_1);
    info.pApplicationInfo = &application;
    const auto result = reinterpret_cast<PFN_vkCreateInstance>(findNext(nullptr, "vkCreateInstance"))(
        layer ? &info : asked, allocator, handle);
    if (result != VK_SUCCESS)
        return result;

    auto instance = std::make_shared<Instance>(
        *handle, findNext, reinterpret_cast<PFN_vkDestroyInstance>(findNext(*handle, "vkDestroyInstance")));
    if (layer) {
        layer->attempt([&] {
            layer->report({});
            instance->isOfOpenClDriver = isCalledByOpenCl();
            instance->describer.emplace(*handle, findNext);
        });
    }
    instances.add(Layer::keyOf(*handle), std::move(instance));
    return result;
}

void destroyInstance(VkInstance handle, const VkAllocationCallbacks* allocator)
{
    if (handle)
        instances.release(Layer::keyOf(handle))->destroy(handle, allocator);
}

/// A call that began in an extension is there under that name only if the extension is enabled.
PFN_vkVoidFunction nextCallOf(const Device& device, std::string name)
{
    if (name.ends_with("KHR"))
        name.resize(name.size() - 3);
    const auto inExtension = device.findNext(device.handle, (name + "KHR").c_str());
    return inExtension ? inExtension : device.findNext(device.handle, name.c_str());
}

void describe(Device& device, const Instance& instance, VkPhysicalDevice physical, const VkDeviceCreateInfo& info)
{
#define LEASH_LOAD(name) device.calls.name = reinterpret_cast<PFN_vk##name>(nextCallOf(device, "vk" #name));
    LEASH_VULKAN_DEVICE_CALLS(LEASH_LOAD)
#undef LEASH_LOAD
    device.setLoaderData = loaderLinkIn<VkLayerDeviceCreateInfo>(
                               info.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK)
                               ->u.pfnSetDeviceLoaderData;
    const auto properties = instance.describer->propertiesOf(physical);
    const auto* group =
        findInChain<VkDeviceGroupDeviceCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    device.info = instance.describer->infoOf(physical);
    device.families = instance.describer->familiesOf(physical);
    device.nanosecondsPerTick = properties.limits.timestampPeriod;
    device.dispatchesFromBase = properties.apiVersion >= VK_API_VERSION_1_1 && device.calls.CmdDispatchBase;
    device.isGroup = group && group->physicalDeviceCount > 1;
    device.isOfOpenClDriver = instance.isOfOpenClDriver;
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* handle)
{
    const auto instance = instances.find(Layer::keyOf(physical));
    auto& link = loaderLinkIn<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                                       VK_LAYER_LINK_INFO)
                     ->u.pLayerInfo;
    const auto* next = std::exchange(link, link->pNext);
    const auto create = next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    const auto result = reinterpret_cast<PFN_vkCreateDevice>(create)(physical, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;

    const bool isLeashed = instance->describer && thisLayer().attempt([&] {
        auto device = std::make_shared<Device>();
        device->handle = *handle;
        device->findNext = next->pfnNextGetDeviceProcAddr;
        describe(*device, *instance, physical, *info);
        thisLayer().devices.add(Layer::keyOf(*handle), std::move(device));
    });
    idleDevices.add(Layer::keyOf(*handle),
                    isLeashed ? nullptr : std::make_shared<PFN_vkGetDeviceProcAddr>(next->pfnNextGetDeviceProcAddr));
    return result;
}

void destroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator)
{
    if (!handle)
        return;
    auto& layer = thisLayer();
    const auto device = layer.devices.release(Layer::keyOf(handle));
    layer.attempt([&] {
        device->queues.forEach([](Queue& queue) { queue.retire(); });
        // Their recordings may be all that is keeping some layouts.
        for (const auto& [pool, buffers] : device->pools)
            std::ranges::for_each(buffers, [&](auto* buffer) { layer.buffers.remove(buffer); });
    });
    device->calls.DestroyDevice(handle, allocator);
}

Hooks allHooks()
{
    Hooks hooks{{"GetDeviceProcAddr", hookAs<PFN_vkGetDeviceProcAddr>(findDeviceCall)},
                {"DestroyDevice", hookAs<PFN_vkDestroyDevice>(destroyDevice)}};
    hookObjects(hooks);
    hookCommands(hooks);
    hookQueues(hooks);
    return hooks;
}

Layer* makeLayer()
try {
    auto layerSettings = LayerSettings::ofThisProcess();
    return layerSettings && layerSettings->apis.contains(Api::Vulkan) ? new Layer(std::move(*layerSettings)) : nullptr;
} catch (const std::exception& error) {
    warn(std::string("the Vulkan layer could not start: ") + error.what());
    return nullptr;
}

} // namespace

Layer* Layer::find()
{
    static auto* const layer = makeLayer();
    return layer;
}

PFN_vkVoidFunction findInstanceCall(VkInstance handle, const char* name)
{
    static const Hooks hooks{{"vkGetInstanceProcAddr", hookAs<PFN_vkGetInstanceProcAddr>(findInstanceCall)},
                             {"vkGetDeviceProcAddr", hookAs<PFN_vkGetDeviceProcAddr>(findDeviceCall)},
                             {"vkCreateInstance", hookAs<PFN_vkCreateInstance>(createInstance)},
                             {"vkDestroyInstance", hookAs<PFN_vkDestroyInstance>(destroyInstance)},
                             {"vkCreateDevice", hookAs<PFN_vkCreateDevice>(createDevice)}};
    if (const auto hook = hooks.find(name); hook != hooks.end())
        return hook->second;
    const auto instance = handle ? instances.find(Layer::keyOf(handle)) : nullptr;
    return instance ? instance->findNext(handle, name) : nullptr;
}

PFN_vkVoidFunction findDeviceCall(VkDevice handle, const char* name)
{
    static const auto hooks = allHooks();
    if (const auto findNext = idleDevices.find(Layer::keyOf(handle)))
        return (*findNext)(handle, name);

    auto& device = deviceOf(handle);
    const auto next = device.findNext(handle, name);
    std::string_view bare = name;
    if (!next || !bare.starts_with("vk"))
        return next;
    bare.remove_prefix(2);
    bare.remove_suffix(bare.ends_with("KHR") ? 3 : 0);
    if (const auto hook = hooks.find(bare); hook != hooks.end())
        return hook->second;
    return bare.starts_with("Cmd") ? hookOtherCommand(device, name, next) : next;
}

} // namespace leash::layer::vulkan
