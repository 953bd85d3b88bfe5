#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <optional>

namespace leash::layer::vulkan {

// clang-format off
#define LEASH_VULKAN_DEVICE_CALLS(X) \
    X(AllocateCommandBuffers) X(BeginCommandBuffer) X(CreateCommandPool) X(CreateComputePipelines) \
    X(CreateDescriptorUpdateTemplate) X(CreateFence) X(CreatePipelineLayout) X(CreateQueryPool) X(CreateSemaphore) \
    X(CreateShaderModule) X(DestroyCommandPool) X(DestroyDescriptorUpdateTemplate) X(DestroyDevice) X(DestroyFence) \
    X(DestroyPipeline) X(DestroyPipelineLayout) X(DestroyQueryPool) X(DestroySemaphore) X(DestroyShaderModule) \
    X(EndCommandBuffer) X(FreeCommandBuffers) X(GetDeviceQueue) X(GetDeviceQueue2) X(GetFenceStatus) \
    X(GetQueryPoolResults) X(GetSemaphoreCounterValue) X(QueueSubmit) X(QueueSubmit2) X(ResetFences) X(WaitForFences) \
    X(AllocateMemory) X(BindBufferMemory) X(CreateBuffer) X(DestroyBuffer) X(FreeMemory) \
    X(DeviceWaitIdle) X(GetBufferMemoryRequirements) X(MapMemory) X(QueueWaitIdle) X(SignalSemaphore) \
    X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect) \
    X(CmdExecuteCommands) X(CmdPushConstants) X(CmdPushDescriptorSetKHR) X(CmdPushDescriptorSetWithTemplateKHR) \
    X(CmdWaitEvents) X(CmdWaitEvents2) X(CmdWriteTimestamp) X(CmdWriteTimestamp2) LEASH_VULKAN_PLAIN_COMMANDS(X)

/// Those that neither set state nor dispatch, and can simply be recorded again.
#define LEASH_VULKAN_PLAIN_COMMANDS(X) \
    X(CmdBlitImage) X(CmdBlitImage2) X(CmdClearColorImage) X(CmdCopyBuffer) X(CmdCopyBuffer2) X(CmdCopyBufferToImage) \
    X(CmdCopyBufferToImage2) X(CmdCopyImage) X(CmdCopyImage2) X(CmdCopyImageToBuffer) X(CmdCopyImageToBuffer2) \
    X(CmdCopyQueryPoolResults) X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdPipelineBarrier2) X(CmdResetEvent) \
    X(CmdResetEvent2) X(CmdResetQueryPool) X(CmdSetEvent) X(CmdSetEvent2) X(CmdUpdateBuffer)
// clang-format on

/// The next layer's, or the driver's, for one device. Null where the device lacks one.
struct DeviceCalls {
#define LEASH_MEMBER(name) PFN_vk##name name = nullptr;
    LEASH_VULKAN_DEVICE_CALLS(LEASH_MEMBER)
#undef LEASH_MEMBER
};

/// The structure of this type in a chain of them.
template <class Structure>
const Structure* findInChain(const void* chain, VkStructureType type)
{
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link && link->sType != type)
        link = link->pNext;
    return reinterpret_cast<const Structure*>(link);
}

/// The type of the first structure in a chain that is not among these.
inline std::optional<VkStructureType> unknownInChain(const void* chain, std::initializer_list<VkStructureType> known)
{
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link; link = link->pNext) {
        if (std::ranges::count(known, link->sType) == 0)
            return link->sType;
    }
    return std::nullopt;
}

} // namespace leash::layer::vulkan
