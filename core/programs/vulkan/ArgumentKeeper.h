#pragma once

#include "core/programs/vulkan/Device.h"

#include <fmt/format.h>

namespace leash::layer::vulkan {

/// Visits the one of a write's arrays that its type uses, if there is one. The others may point anywhere.
bool withArrayOf(VkWriteDescriptorSet& write, const auto& visit)
{
    if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
        visit(write.pImageInfo);
    else if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
        visit(write.pTexelBufferView);
    else if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)
        visit(write.pBufferInfo);
    return write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

/// Copies what a command's arguments point to into its recording. It is given them from left to right: in Vulkan's
/// commands, an array follows its count, and a pointer that follows anything but a count or an array is to one item.
class ArgumentKeeper {
public:
    ArgumentKeeper(Device& device, Recording& recording)
        : m_device(device)
        , m_recording(recording)
    {
    }

    template <class Value>
    Value operator()(Value value)
    {
        m_count = 1;
        if constexpr (std::is_integral_v<Value>)
            m_count = value;
        else if constexpr (std::is_same_v<Value, VkPipelineLayout>)
            m_recording.hold(m_device.layouts.find(value));
        return value;
    }

    const void* operator()(const void* bytes)
    {
        return m_recording.copy(static_cast<const std::uint32_t*>(bytes), m_count / sizeof(std::uint32_t));
    }

    template <class Item>
    const Item* operator()(const Item* items)
    {
        keep(items, m_count);
        return items;
    }

private:
    template <class Item>
    void keep(const Item*& items, std::size_t count)
    {
        auto* copies = m_recording.copy(items, count);
        for (auto& copy : std::span(copies, copies ? count : 0))
            keepParts(copy);
        items = copies;
    }

    template <class Item>
    void keepParts(Item& item)
    {
        if constexpr (requires { item.pNext; }) {
            if (const auto type = unknownInChain(item.pNext, {}))
                m_recording.keepWhole(fmt::format("a structure of type {}", static_cast<int>(*type)));
        }
        if constexpr (requires { item.pRegions; })
            keep(item.pRegions, item.regionCount);
        if constexpr (std::is_same_v<Item, VkDependencyInfo>) {
            keep(item.pMemoryBarriers, item.memoryBarrierCount);
            keep(item.pBufferMemoryBarriers, item.bufferMemoryBarrierCount);
            keep(item.pImageMemoryBarriers, item.imageMemoryBarrierCount);
        }
        if constexpr (std::is_same_v<Item, VkWriteDescriptorSet>) {
            if (!withArrayOf(item, [&](auto& array) { keep(array, item.descriptorCount); }))
                m_recording.keepWhole("an unusual descriptor");
        }
    }

    Device& m_device;
    Recording& m_recording;
    std::size_t m_count = 1;
};

} // namespace leash::layer::vulkan
