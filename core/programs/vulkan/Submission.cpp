#include "core/programs/vulkan/Submission.h"

#include <fmt/format.h>

namespace leash::layer::vulkan {
namespace {

using Semaphores = std::span<const VkSemaphoreSubmitInfo>;

/// A wait holds back every stage, since our first timestamp would otherwise be taken before it and charge it.
std::vector<VkSemaphoreSubmitInfo> semaphoresOf(std::span<const VkSemaphore> handles,
                                                std::span<const std::uint64_t> values)
{
    std::vector<VkSemaphoreSubmitInfo> semaphores;
    for (std::size_t i = 0; i < handles.size(); ++i) {
        semaphores.push_back({VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, handles[i],
                              i < values.size() ? values[i] : 0, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT});
    }
    return semaphores;
}

template <class Field>
auto eachOf(Semaphores semaphores, Field VkSemaphoreSubmitInfo::* field)
{
    std::vector<Field> fields;
    for (const auto& semaphore : semaphores)
        fields.push_back(semaphore.*field);
    return fields;
}

std::uint32_t countOf(const auto& items)
{
    return static_cast<std::uint32_t>(items.size());
}

} // namespace

Submission::Submission(const VkSubmitInfo& info)
    : buffers(info.pCommandBuffers, info.pCommandBuffers + info.commandBufferCount)
{
    const auto* found =
        findInChain<VkTimelineSemaphoreSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    const auto values = found ? *found : VkTimelineSemaphoreSubmitInfo{};
    hasValues = found != nullptr;
    waits =
        semaphoresOf({info.pWaitSemaphores, info.waitSemaphoreCount},
                     {values.pWaitSemaphoreValues, values.pWaitSemaphoreValues ? values.waitSemaphoreValueCount : 0});
    signals = semaphoresOf(
        {info.pSignalSemaphores, info.signalSemaphoreCount},
        {values.pSignalSemaphoreValues, values.pSignalSemaphoreValues ? values.signalSemaphoreValueCount : 0});
    readChain(info.pNext);
}

Submission::Submission(const VkSubmitInfo2& info)
    : waits(info.pWaitSemaphoreInfos, info.pWaitSemaphoreInfos + info.waitSemaphoreInfoCount)
    , signals(info.pSignalSemaphoreInfos, info.pSignalSemaphoreInfos + info.signalSemaphoreInfoCount)
    , isSecondForm(true)
    , admitsOurBuffers(info.flags == 0)
{
    for (auto& wait : waits)
        wait.stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    for (const auto& buffer : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount)) {
        buffers.push_back(buffer.commandBuffer);
        admitsOurBuffers &= !buffer.pNext && buffer.deviceMask <= 1;
    }
    readChain(info.pNext);
}

void Submission::readChain(const void* next)
{
    const auto* protection = findInChain<VkProtectedSubmitInfo>(next, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    admitsOurBuffers &= !(protection && protection->protectedSubmit)
        && !findInChain<void>(next, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO)
        && !findInChain<void>(next, VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);
    if (const auto type = unknownInChain(
            next, {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO})) {
        chain = next;
        whyWhole = fmt::format("its submit has a structure of type {}, which we do not know", static_cast<int>(*type));
    }
}

bool Submission::absorb(const Submission& next)
{
    if (!signals.empty() || !next.waits.empty() || whyWhole || next.whyWhole)
        return false;
    buffers.insert(buffers.end(), next.buffers.begin(), next.buffers.end());
    signals = next.signals;
    hasValues |= next.hasValues;
    return true;
}

VkResult Submission::send(const DeviceCalls& calls, VkQueue queue, std::span<const VkCommandBuffer> part, bool isFirst,
                          bool isLast, VkFence fence) const
{
    const auto before = isFirst ? Semaphores(waits) : Semaphores();
    const auto after = isLast ? Semaphores(signals) : Semaphores();
    if (isSecondForm) {
        std::vector<VkCommandBufferSubmitInfo> infos;
        for (auto* buffer : part)
            infos.push_back({VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, buffer});
        const VkSubmitInfo2 info{VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                 chain,
                                 0,
                                 countOf(before),
                                 before.data(),
                                 countOf(infos),
                                 infos.data(),
                                 countOf(after),
                                 after.data()};
        return calls.QueueSubmit2(queue, 1, &info, fence);
    }

    const auto waitHandles = eachOf(before, &VkSemaphoreSubmitInfo::semaphore);
    const auto waitValues = eachOf(before, &VkSemaphoreSubmitInfo::value);
    const std::vector<VkPipelineStageFlags> stages(before.size(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    const auto signalHandles = eachOf(after, &VkSemaphoreSubmitInfo::semaphore);
    const auto signalValues = eachOf(after, &VkSemaphoreSubmitInfo::value);
    const VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               nullptr,
                                               countOf(before),
                                               waitValues.data(),
                                               countOf(after),
                                               signalValues.data()};
    const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            chain || !hasValues ? chain : &values,
                            countOf(before),
                            waitHandles.data(),
                            stages.data(),
                            countOf(part),
                            part.data(),
                            countOf(after),
                            signalHandles.data()};
    return calls.QueueSubmit(queue, 1, &info, fence);
}

} // namespace leash::layer::vulkan
