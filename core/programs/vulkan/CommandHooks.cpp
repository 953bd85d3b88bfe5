#include "core/programs/vulkan/ArgumentKeeper.h"

#include <bit>
#include <cstring>

namespace leash::layer::vulkan {
namespace {

enum class State : std::uint64_t { Pipeline, DescriptorSet, PushedDescriptor, PushConstant };

std::uint64_t partOf(State state, std::uint64_t scope, std::uint64_t outer = 0, std::uint64_t inner = 0)
{
    return static_cast<std::uint64_t>(state) << 62 | (scope & 0x3fffffff) << 32 | outer << 16 | inner;
}

/// Runs `keep` on our record of a buffer. If that fails the recording has a gap, and must not be replayed.
template <class Keep>
void keepIn(VkCommandBuffer handle, const Keep& keep)
{
    auto* buffer = thisLayer().buffers.borrow(handle);
    if (buffer && !thisLayer().attempt([&] { keep(*buffer, *buffer->recording); }))
        buffer->recording->keepWhole("a command that was lost");
}

template <auto Call, class... Arguments>
void addCommand(VkCommandBuffer handle, Recording& recording, std::span<const std::uint64_t> sets,
                Arguments... arguments)
{
    ArgumentKeeper keeper(deviceOf(handle), recording);
    // Braces are evaluated in order.
    if (!recording.whyWhole)
        recording.add<Call>(sets, std::tuple<Arguments...>{keeper(arguments)...});
}

template <auto Call, class... Arguments>
void plainCommand(VkCommandBuffer handle, Arguments... arguments)
{
    (deviceOf(handle).calls.*Call)(handle, arguments...);
    keepIn(handle,
           [&](CommandBuffer&, Recording& recording) { addCommand<Call>(handle, recording, {}, arguments...); });
}

VkResult beginBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info)
{
    keepIn(handle, [&](CommandBuffer& buffer, Recording&) {
        buffer = {};
        if (const auto type = unknownInChain(info->pNext, {}))
            buffer.recording->keepWhole(fmt::format("a structure of type {}", static_cast<int>(*type)));
        if (deviceOf(handle).missesCommands)
            buffer.recording->keepWhole("perhaps a command that we missed");
    });
    return deviceOf(handle).calls.BeginCommandBuffer(handle, info);
}

VkResult endBuffer(VkCommandBuffer handle)
{
    auto& device = deviceOf(handle);
    keepIn(handle, [&](CommandBuffer& buffer, Recording& recording) {
        if (buffer.otherCommands == 0 || (!recording.draws && !recording.steps.empty()))
            return;
        const auto& kernel = recording.draws ? device.drawing : device.otherWork;
        const Kernel::Shape shape{static_cast<std::uint8_t>(std::bit_width(buffer.otherCommands))};
        recording.steps.push_back({.kernel = kernel, .price = kernel->priceOf(shape)});
    });
    return device.calls.EndCommandBuffer(handle);
}

void bindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    auto& device = deviceOf(handle);
    device.calls.CmdBindPipeline(handle, point, pipeline);
    keepIn(handle, [&](CommandBuffer& buffer, Recording& recording) {
        if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
            buffer.kernel = device.kernels.find(pipeline);
        addCommand<&DeviceCalls::CmdBindPipeline>(handle, recording, std::array{partOf(State::Pipeline, point)}, point,
                                                  pipeline);
    });
}

void bindSets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, std::uint32_t first,
              std::uint32_t count, const VkDescriptorSet* sets, std::uint32_t offsetCount, const std::uint32_t* offsets)
{
    deviceOf(handle).calls.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offsetCount, offsets);
    keepIn(handle, [&](CommandBuffer& buffer, Recording& recording) {
        auto& parts = buffer.emptyParts();
        for (auto set = first; set < first + count; ++set)
            parts.push_back(partOf(State::DescriptorSet, point, set));
        addCommand<&DeviceCalls::CmdBindDescriptorSets>(handle, recording, parts, point, layout, first, count, sets,
                                                        offsetCount, offsets);
    });
}

void pushConstants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages, std::uint32_t offset,
                   std::uint32_t size, const void* values)
{
    deviceOf(handle).calls.CmdPushConstants(handle, layout, stages, offset, size, values);
    keepIn(handle, [&](CommandBuffer& buffer, Recording& recording) {
        auto& parts = buffer.emptyParts();
        for (std::uint32_t at = 0, word = 0; at < size; at += sizeof word) {
            const auto place = (offset + at) / sizeof word;
            parts.push_back(partOf(State::PushConstant, stages, place));
            std::memcpy(&word, static_cast<const std::byte*>(values) + at, sizeof word);
            if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) && place + 1 < buffer.shape.size())
                buffer.shape[place + 1] = std::bit_width(word);
        }
        addCommand<&DeviceCalls::CmdPushConstants>(handle, recording, parts, layout, stages, offset, size, values);
    });
}

void addPushedSet(VkCommandBuffer handle, CommandBuffer& buffer, VkPipelineBindPoint point, VkPipelineLayout layout,
                  std::uint32_t set, std::span<const VkWriteDescriptorSet> writes)
{
    auto& parts = buffer.emptyParts();
    for (const auto& write : writes) {
        for (std::uint32_t i = 0; i < write.descriptorCount; ++i)
            parts.push_back(
                partOf(State::PushedDescriptor, point << 8 | set, write.dstBinding, write.dstArrayElement + i));
    }
    addCommand<&DeviceCalls::CmdPushDescriptorSetKHR>(handle, *buffer.recording, parts, point, layout, set,
                                                      static_cast<std::uint32_t>(writes.size()), writes.data());
}

void pushSet(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, std::uint32_t set,
             std::uint32_t count, const VkWriteDescriptorSet* writes)
{
    deviceOf(handle).calls.CmdPushDescriptorSetKHR(handle, point, layout, set, count, writes);
    keepIn(handle, [&](CommandBuffer& buffer, Recording&) {
        addPushedSet(handle, buffer, point, layout, set, {writes, count});
    });
}

/// It is kept as plain writes, since the template may be gone when it is replayed.
void pushSetWithTemplate(VkCommandBuffer handle, VkDescriptorUpdateTemplate pattern, VkPipelineLayout layout,
                         std::uint32_t set, const void* data)
{
    auto& device = deviceOf(handle);
    device.calls.CmdPushDescriptorSetWithTemplateKHR(handle, pattern, layout, set, data);
    keepIn(handle, [&](CommandBuffer& buffer, Recording& recording) {
        const auto entries = device.pushTemplates.find(pattern);
        if (!entries)
            return recording.keepWhole("descriptors that are not for computing");
        std::vector<VkWriteDescriptorSet> writes;
        for (const auto& entry : *entries) {
            auto& write = writes.emplace_back(
                VkWriteDescriptorSet{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, VK_NULL_HANDLE, entry.dstBinding,
                                     entry.dstArrayElement, entry.descriptorCount, entry.descriptorType});
            const auto gather = [&]<class Item>(const Item*& array) {
                std::vector<Item> items(entry.descriptorCount);
                for (std::size_t i = 0; i < items.size(); ++i)
                    std::memcpy(static_cast<void*>(&items[i]),
                                static_cast<const std::byte*>(data) + entry.offset + i * entry.stride, sizeof(Item));
                array = recording.copy(items.data(), items.size());
            };
            withArrayOf(write, gather);
        }
        addPushedSet(handle, buffer, VK_PIPELINE_BIND_POINT_COMPUTE, layout, set, writes);
    });
}

void addStep(VkCommandBuffer handle, Recording::Step step)
{
    keepIn(handle, [&](CommandBuffer& buffer, Recording& recording) {
        if (step.groupCount() == 0)
            return;
        buffer.shape[0] = step.isIndirect ? 0 : std::bit_width(step.groupCount());
        step.end = recording.commands.size();
        step.command = step.end - 1;
        step.kernel = buffer.kernel ? buffer.kernel : deviceOf(handle).otherWork;
        step.price = step.kernel->priceOf(buffer.shape);
        recording.steps.push_back(std::move(step));
    });
}

void dispatch(VkCommandBuffer handle, std::uint32_t x, std::uint32_t y, std::uint32_t z)
{
    plainCommand<&DeviceCalls::CmdDispatch>(handle, x, y, z);
    addStep(handle, {.groups = {x, y, z}});
}

void dispatchFromBase(VkCommandBuffer handle, std::uint32_t baseX, std::uint32_t baseY, std::uint32_t baseZ,
                      std::uint32_t x, std::uint32_t y, std::uint32_t z)
{
    plainCommand<&DeviceCalls::CmdDispatchBase>(handle, baseX, baseY, baseZ, x, y, z);
    addStep(handle, {.base = {baseX, baseY, baseZ}, .groups = {x, y, z}});
}

void dispatchIndirectly(VkCommandBuffer handle, VkBuffer sizes, VkDeviceSize offset)
{
    plainCommand<&DeviceCalls::CmdDispatchIndirect>(handle, sizes, offset);
    addStep(handle, {.isIndirect = true});
}

template <auto Call, class Stage>
void writeTimestamp(VkCommandBuffer handle, Stage stage, VkQueryPool queries, std::uint32_t query)
{
    plainCommand<Call>(handle, stage, queries, query);
    keepIn(handle, [](CommandBuffer&, Recording& recording) { recording.noteTimestamp(); });
}

void executeBuffers(VkCommandBuffer handle, std::uint32_t count, const VkCommandBuffer* secondaries)
{
    deviceOf(handle).calls.CmdExecuteCommands(handle, count, secondaries);
    keepIn(handle, [&](CommandBuffer&, Recording& recording) {
        for (auto* secondary : std::span(secondaries, count)) {
            if (const auto known = thisLayer().buffers.find(secondary))
                recording.addSecondary(known->recording);
            else
                recording.keepWhole("a buffer that we missed");
        }
    });
}

template <class... Barriers>
void waitForEvents(VkCommandBuffer handle, std::uint32_t count, const VkEvent* events, VkPipelineStageFlags from,
                   Barriers... barriers)
{
    plainCommand<&DeviceCalls::CmdWaitEvents>(handle, count, events, from, barriers...);
    keepIn(handle, [&](CommandBuffer&, Recording& recording) {
        recording.waitsForHost |= (from & VK_PIPELINE_STAGE_HOST_BIT) != 0;
    });
}

void waitForEvents2(VkCommandBuffer handle, std::uint32_t count, const VkEvent* events, const VkDependencyInfo* infos)
{
    plainCommand<&DeviceCalls::CmdWaitEvents2>(handle, count, events, infos);
    keepIn(handle, [&](CommandBuffer&, Recording& recording) {
        const auto isFromHost = [](const auto& barrier) {
            return (barrier.srcStageMask & VK_PIPELINE_STAGE_2_HOST_BIT) != 0;
        };
        for (const auto& info : std::span(infos, count)) {
            recording.waitsForHost |=
                std::ranges::any_of(std::span(info.pMemoryBarriers, info.memoryBarrierCount), isFromHost)
                || std::ranges::any_of(std::span(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount), isFromHost)
                || std::ranges::any_of(std::span(info.pImageMemoryBarriers, info.imageMemoryBarrierCount), isFromHost);
        }
    });
}

} // namespace

void hookCommands(Hooks& hooks)
{
#define LEASH_PLAIN(name) hooks[#name] = hookAs<PFN_vk##name>(plainCommand<&DeviceCalls::name>);
    LEASH_VULKAN_PLAIN_COMMANDS(LEASH_PLAIN)
#undef LEASH_PLAIN
    hooks.insert(
        {{"BeginCommandBuffer", hookAs<PFN_vkBeginCommandBuffer>(beginBuffer)},
         {"EndCommandBuffer", hookAs<PFN_vkEndCommandBuffer>(endBuffer)},
         {"CmdBindPipeline", hookAs<PFN_vkCmdBindPipeline>(bindPipeline)},
         {"CmdBindDescriptorSets", hookAs<PFN_vkCmdBindDescriptorSets>(bindSets)},
         {"CmdPushConstants", hookAs<PFN_vkCmdPushConstants>(pushConstants)},
         {"CmdPushDescriptorSet", hookAs<PFN_vkCmdPushDescriptorSetKHR>(pushSet)},
         {"CmdPushDescriptorSetWithTemplate", hookAs<PFN_vkCmdPushDescriptorSetWithTemplateKHR>(pushSetWithTemplate)},
         {"CmdDispatch", hookAs<PFN_vkCmdDispatch>(dispatch)},
         {"CmdDispatchBase", hookAs<PFN_vkCmdDispatchBase>(dispatchFromBase)},
         {"CmdDispatchIndirect", hookAs<PFN_vkCmdDispatchIndirect>(dispatchIndirectly)},
         {"CmdExecuteCommands", hookAs<PFN_vkCmdExecuteCommands>(executeBuffers)},
         {"CmdWriteTimestamp", hookAs<PFN_vkCmdWriteTimestamp>(writeTimestamp<&DeviceCalls::CmdWriteTimestamp>)},
         {"CmdWriteTimestamp2", hookAs<PFN_vkCmdWriteTimestamp2>(writeTimestamp<&DeviceCalls::CmdWriteTimestamp2>)},
         {"CmdWaitEvents", hookAs<PFN_vkCmdWaitEvents>(waitForEvents)},
         {"CmdWaitEvents2", hookAs<PFN_vkCmdWaitEvents2>(waitForEvents2)}});
}

} // namespace leash::layer::vulkan
