#include "core/programs/vulkan/Device.h"

#include <fmt/format.h>

#include <list>

namespace leash::layer::vulkan {
namespace {

using Allocator = const VkAllocationCallbacks*;

std::optional<Shader> shaderOf(const VkShaderModuleCreateInfo& info)
{
    return Shader::read({info.pCode, info.codeSize / sizeof *info.pCode});
}

/// An extension may bring flags that replace those to which we add ours, or a binary that was made without it.
std::optional<std::string> whyNotFromBase(const Device& device, const VkComputePipelineCreateInfo& info)
{
    const auto unknown = unknownInChain(info.pNext,
                                        {VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
                                         VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
                                         VK_STRUCTURE_TYPE_PIPELINE_COMPILER_CONTROL_CREATE_INFO_AMD});
    if (unknown)
        return fmt::format("its pipeline has a structure of type {}, which we do not know", static_cast<int>(*unknown));
    return device.dispatchesFromBase ? std::nullopt : std::optional("the device lacks Vulkan 1.1");
}

Kernel::Traits traitsOf(const Device& device, const VkComputePipelineCreateInfo& info)
{
    const auto& stage = info.stage;
    std::optional<Shader> shader;
    if (const auto known = device.shaders.find(stage.module))
        shader = *known;
    else if (const auto* code =
                 findInChain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO))
        shader = shaderOf(*code);
    if (!shader)
        return {stage.pName, "its SPIR-V was never seen"};

    const std::string entry = stage.pName;
    Kernel::Traits traits{entry == "main" ? fmt::format("shader-{:08x}", shader->hash) : entry,
                          shader->whyWhole ? shader->whyWhole : whyNotFromBase(device, info),
                          shader->groupSize(stage.pSpecializationInfo)};
    if (shader->mostOperations) {
        constexpr std::uint64_t lanes = 32;
        const double operations = *shader->mostOperations * static_cast<double>(std::max(traits.groupSize, lanes));
        traits.worstCaseOfGroup = std::max(fromSeconds(operations / device.info.speed() / 1e9), 1ns);
    }
    return traits;
}

/// Lets a pipeline be dispatched from a base, for as long as this lasts.
///
/// NVIDIA's shader cache leaves that flag out of its key. Given the code of an earlier run without us, a dispatch
/// would ignore its base. So the pipeline also gets a specialization constant that no shader has, which is in the key.
class FromBase {
public:
    explicit FromBase(VkComputePipelineCreateInfo& info)
    {
        constexpr std::uint32_t unusedId = 0x7fff1ea5;
        const auto given = info.stage.pSpecializationInfo ? *info.stage.pSpecializationInfo : VkSpecializationInfo{};
        m_entries.assign(given.pMapEntries, given.pMapEntries + given.mapEntryCount);
        m_values.resize(given.dataSize / sizeof unusedId + 2, 1);
        std::copy_n(static_cast<const char*>(given.pData), given.dataSize, reinterpret_cast<char*>(m_values.data()));
        const auto bytes = static_cast<std::uint32_t>(m_values.size() * sizeof unusedId);
        m_entries.push_back({unusedId, bytes - static_cast<std::uint32_t>(sizeof unusedId), sizeof unusedId});
        m_specialization = {static_cast<std::uint32_t>(m_entries.size()), m_entries.data(), bytes, m_values.data()};
        info.stage.pSpecializationInfo = &m_specialization;
        info.flags |= VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
    }

private:
    std::vector<VkSpecializationMapEntry> m_entries;
    std::vector<std::uint32_t> m_values;
    VkSpecializationInfo m_specialization{};
};

VkResult createPipelines(VkDevice handle, VkPipelineCache cache, std::uint32_t count,
                         const VkComputePipelineCreateInfo* asked, Allocator allocator, VkPipeline* pipelines)
{
    auto& device = deviceOf(handle);
    std::vector<VkComputePipelineCreateInfo> infos;
    std::vector<std::shared_ptr<Kernel>> kernels;
    std::list<FromBase> changes;
    const bool isPrepared = thisLayer().attempt([&] {
        infos.assign(asked, asked + count);
        for (auto& info : infos) {
            if (!kernels.emplace_back(std::make_shared<Kernel>(traitsOf(device, info)))->traits().whyWhole)
                changes.emplace_back(info);
        }
    });
    const auto result = device.calls.CreateComputePipelines(handle, cache, count, isPrepared ? infos.data() : asked,
                                                            allocator, pipelines);
    thisLayer().attempt([&] {
        for (std::uint32_t i = 0; isPrepared && i < count; ++i) {
            if (pipelines[i])
                device.kernels.add(pipelines[i], kernels[i]);
        }
    });
    return result;
}

void remember(Device& device, VkShaderModule handle, const VkShaderModuleCreateInfo& info)
{
    if (auto shader = shaderOf(info))
        device.shaders.add(handle, std::make_shared<Shader>(std::move(*shader)));
}

void remember(Device& device, VkSemaphore handle, const VkSemaphoreCreateInfo& info)
{
    const auto* type = findInChain<VkSemaphoreTypeCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    if (type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE)
        device.timelines.add(handle, std::make_shared<Device::Timeline>());
}

void remember(Device& device, VkDescriptorUpdateTemplate handle, const VkDescriptorUpdateTemplateCreateInfo& info)
{
    if (info.templateType == VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
        && info.pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE) {
        const auto* entries = info.pDescriptorUpdateEntries;
        device.pushTemplates.add(handle,
                                 std::make_shared<std::vector<VkDescriptorUpdateTemplateEntry>>(
                                     entries, entries + info.descriptorUpdateEntryCount));
    }
}

void remember(Device& device, VkPipelineLayout handle, const VkPipelineLayoutCreateInfo& /*info*/)
{
    device.layouts.add(handle, std::make_shared<Device::PipelineLayout>(device, handle));
}

template <auto Call, class Info, class Object>
VkResult create(VkDevice handle, const Info* info, Allocator allocator, Object* object)
{
    auto& device = deviceOf(handle);
    // The program's allocator may be gone by the time that we destroy a layout.
    const auto result =
        (device.calls.*Call)(handle, info, std::is_same_v<Object, VkPipelineLayout> ? nullptr : allocator, object);
    if (result == VK_SUCCESS)
        thisLayer().attempt([&] { remember(device, *object, *info); });
    return result;
}

template <auto Call, auto Records, class Object>
void destroy(VkDevice handle, Object object, Allocator allocator)
{
    auto& device = deviceOf(handle);
    (device.*Records).remove(object);
    (device.calls.*Call)(handle, object, allocator);
}

void destroyLayout(VkDevice handle, VkPipelineLayout layout, Allocator /*allocator*/)
{
    auto& device = deviceOf(handle);
    if (const auto known = device.layouts.release(layout))
        known->isDestroyed = true;
    else
        device.calls.DestroyPipelineLayout(handle, layout, nullptr);
}

VkResult allocateBuffers(VkDevice handle, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* buffers)
{
    auto& device = deviceOf(handle);
    const auto result = device.calls.AllocateCommandBuffers(handle, info, buffers);
    thisLayer().attempt([&] {
        const std::scoped_lock lock(device.poolsMutex);
        for (auto* buffer : std::span(buffers, result == VK_SUCCESS ? info->commandBufferCount : 0)) {
            device.pools[info->commandPool].insert(buffer);
            thisLayer().buffers.add(buffer, std::make_shared<CommandBuffer>());
        }
    });
    return result;
}

void freeBuffers(VkDevice handle, VkCommandPool pool, std::uint32_t count, const VkCommandBuffer* buffers)
{
    auto& device = deviceOf(handle);
    thisLayer().attempt([&] {
        const std::scoped_lock lock(device.poolsMutex);
        for (auto* buffer : std::span(buffers, count)) {
            device.pools[pool].erase(buffer);
            thisLayer().buffers.remove(buffer);
        }
    });
    device.calls.FreeCommandBuffers(handle, pool, count, buffers);
}

void destroyPool(VkDevice handle, VkCommandPool pool, Allocator allocator)
{
    auto& device = deviceOf(handle);
    std::unique_lock lock(device.poolsMutex);
    if (const auto known = device.pools.extract(pool)) {
        for (auto* buffer : known.mapped())
            thisLayer().buffers.remove(buffer);
    }
    lock.unlock();
    device.calls.DestroyCommandPool(handle, pool, allocator);
}

} // namespace

Device::PipelineLayout::~PipelineLayout()
{
    if (isDestroyed)
        device.calls.DestroyPipelineLayout(device.handle, handle, nullptr);
}

void hookObjects(Hooks& hooks)
{
#define LEASH_RECORDED(Object, records)                                                                                \
    {"Create" #Object, hookAs<PFN_vkCreate##Object>(create<&DeviceCalls::Create##Object>)},                            \
    {                                                                                                                  \
        "Destroy" #Object, hookAs<PFN_vkDestroy##Object>(destroy<&DeviceCalls::Destroy##Object, &Device::records>)     \
    }
    hooks.insert(
        {LEASH_RECORDED(ShaderModule, shaders),
         LEASH_RECORDED(Semaphore, timelines),
         LEASH_RECORDED(DescriptorUpdateTemplate, pushTemplates),
         {"CreatePipelineLayout", hookAs<PFN_vkCreatePipelineLayout>(create<&DeviceCalls::CreatePipelineLayout>)},
         {"DestroyPipelineLayout", hookAs<PFN_vkDestroyPipelineLayout>(destroyLayout)},
         {"CreateComputePipelines", hookAs<PFN_vkCreateComputePipelines>(createPipelines)},
         {"DestroyPipeline", hookAs<PFN_vkDestroyPipeline>(destroy<&DeviceCalls::DestroyPipeline, &Device::kernels>)},
         {"AllocateCommandBuffers", hookAs<PFN_vkAllocateCommandBuffers>(allocateBuffers)},
         {"FreeCommandBuffers", hookAs<PFN_vkFreeCommandBuffers>(freeBuffers)},
         {"DestroyCommandPool", hookAs<PFN_vkDestroyCommandPool>(destroyPool)}});
#undef LEASH_RECORDED
}

} // namespace leash::layer::vulkan
