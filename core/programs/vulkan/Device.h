#pragma once

#include "core/programs/guest/Guest.h"
#include "core/programs/guest/Registry.h"
#include "core/programs/vulkan/Recording.h"
#include "core/programs/vulkan/Shader.h"

#include <vulkan/vk_layer.h>

#include <shared_mutex>

namespace leash::layer::vulkan {

class Queue;

/// One of the program's logical devices, and our records of its objects.
struct Device {
    /// The program may destroy one as soon as it has recorded with it, so that waits until we are done with it too.
    struct PipelineLayout {
        Device& device;
        VkPipelineLayout handle;
        bool isDestroyed = false;

        ~PipelineLayout();
    };

    struct Timeline {
        std::atomic<std::uint64_t> promised = 0; // it will reach this without the program's doing anything more
    };

    VkDevice handle = VK_NULL_HANDLE;
    DeviceCalls calls;
    PFN_vkGetDeviceProcAddr findNext = nullptr;
    PFN_vkSetDeviceLoaderData setLoaderData = nullptr;
    DeviceInfo info;
    std::vector<VkQueueFamilyProperties> families;
    double nanosecondsPerTick = 1;
    bool dispatchesFromBase = false; // it has vkCmdDispatchBase
    bool isGroup = false;            // of several cards
    bool isOfOpenClDriver = false;

    /// For the commands that we only pass on, by their places in OtherCommands.cpp.
    static constexpr std::size_t mostOtherCommands = 512;
    std::array<std::atomic<PFN_vkVoidFunction>, mostOtherCommands> otherCommands{};
    std::atomic<bool> missesCommands = false;

    Registry<VkShaderModule, Shader> shaders;
    Registry<VkPipeline, Kernel> kernels;
    Registry<VkPipelineLayout, PipelineLayout> layouts;
    Registry<VkDescriptorUpdateTemplate, std::vector<VkDescriptorUpdateTemplateEntry>> pushTemplates;
    Registry<VkSemaphore, Timeline> timelines;
    Registry<VkQueue, Queue> queues;

    /// These stand for what is not a dispatch of a pipeline that we know.
    std::shared_ptr<Kernel> drawing = std::make_shared<Kernel>(Kernel::Traits{"drawing"});
    std::shared_ptr<Kernel> otherWork =
        std::make_shared<Kernel>(Kernel::Traits{"other commands", "we do not know its pipeline"});

    std::mutex poolsMutex;
    std::map<VkCommandPool, std::set<VkCommandBuffer>> pools;

    /// Synchronization validation deadlocks for ten seconds if it is asked about work that a vkSignalSemaphore has let
    /// go before that call has returned. So the program's signals and our questions take turns.
    mutable std::shared_mutex signalling;

    VkResult statusOf(VkFence fence) const
    {
        const std::shared_lock lock(signalling);
        return calls.GetFenceStatus(handle, fence);
    }

    std::uint64_t valueOf(VkSemaphore timeline) const
    {
        const std::shared_lock lock(signalling);
        std::uint64_t value = 0;
        calls.GetSemaphoreCounterValue(handle, timeline, &value);
        return value;
    }
};

/// One of the program's command buffers. The program sees to it that one thread at a time records into it.
struct CommandBuffer {
    std::shared_ptr<Recording> recording = std::make_shared<Recording>();

    // While it is being recorded.
    std::shared_ptr<Kernel> kernel;
    Kernel::Shape shape{};
    std::uint64_t otherCommands = 0;
    std::vector<std::uint64_t> parts; // of the state, that one command sets

    /// One list is used again and again, to spare each command an allocation.
    std::vector<std::uint64_t>& emptyParts()
    {
        parts.clear();
        return parts;
    }
};

/// All that the Vulkan layer holds in one process. It is never destroyed.
class Layer : public Guest {
public:
    using Guest::Guest;

    /// Null if this process is not under `run`, or if that leaves Vulkan alone.
    static Layer* find();

    /// The loader gives an instance's or a device's objects one key.
    static void* keyOf(const void* dispatchable) { return *static_cast<void* const*>(dispatchable); }

    Registry<void*, Device> devices;
    Registry<VkCommandBuffer, CommandBuffer> buffers;
};

/// For hooks, which are installed only if there is a layer.
inline Layer& thisLayer()
{
    return *Layer::find();
}

/// Of a device, a queue or a command buffer.
inline Device& deviceOf(const void* dispatchable)
{
    return *thisLayer().devices.borrow(Layer::keyOf(dispatchable));
}

/// Those of a device go by their names without "vk", and without "KHR" at the end.
using Hooks = std::map<std::string_view, PFN_vkVoidFunction>;

template <class Call>
PFN_vkVoidFunction hookAs(std::type_identity_t<Call> hook)
{
    return reinterpret_cast<PFN_vkVoidFunction>(hook);
}

void hookObjects(Hooks& hooks);
void hookCommands(Hooks& hooks);
void hookQueues(Hooks& hooks);

/// For a vkCmd call that has no hook of its own.
PFN_vkVoidFunction hookOtherCommand(Device& device, std::string_view name, PFN_vkVoidFunction next);

} // namespace leash::layer::vulkan
