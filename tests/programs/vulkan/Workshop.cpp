#include "tests/programs/vulkan/Workshop.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace leash::test {
namespace {

#include "stir_counts.h"
#include "stir_flat.h"
#include "stir_loops.h"
#include "stir_tallies.h"
#include "stir_waits.h"

const std::map<std::string, std::span<const std::uint32_t>> shaders{
    {"counts", counts}, {"flat", flat}, {"loops", loops}, {"tallies", tallies}, {"waits", waits}};

} // namespace

void check(VkResult result)
{
    if (result != VK_SUCCESS)
        throw std::runtime_error("Vulkan's error " + std::to_string(result));
}

Workshop::Workshop()
{
    openDevice();
    pool = make(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    m_fence = makeFence();
    makeBuffer();
    makeSets();
    layout = newLayout();
}

Workshop::~Workshop()
{
    vkDeviceWaitIdle(device);
    vkDestroyPipelineLayout(device, layout, nullptr);
    for (; !m_cleanUps.empty(); m_cleanUps.pop_back())
        m_cleanUps.back()();
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(m_instance, nullptr);
}

void Workshop::openDevice()
{
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application};
    check(vkCreateInstance(&instance, nullptr, &m_instance));
    std::uint32_t count = 1;
    vkEnumeratePhysicalDevices(m_instance, &count, &physical);
    VkQueueFamilyProperties family{};
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, &family);
    queues.resize(std::min(family.queueCount, 2U));

    const std::array priorities{1.0F, 1.0F};
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueCount = static_cast<std::uint32_t>(queues.size()),
                                        .pQueuePriorities = priorities.data()};
    VkPhysicalDeviceVulkan13Features newest{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .synchronization2 = VK_TRUE};
    const VkPhysicalDeviceVulkan12Features newer{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &newest, .timelineSemaphore = VK_TRUE};
    const VkPhysicalDeviceFeatures features{.pipelineStatisticsQuery = VK_TRUE};
    const char* extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    const VkDeviceCreateInfo info{
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &newer, 0, 1, &queue, 0, nullptr, 1, &extension, &features};
    check(vkCreateDevice(physical, &info, nullptr, &device));
    for (std::uint32_t index = 0; index < queues.size(); ++index)
        vkGetDeviceQueue(device, 0, index, &queues[index]);
}

VkDeviceMemory Workshop::makeMemory(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    std::uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (memory.memoryTypes[type].propertyFlags & flags) != flags)
        ++type;
    return make(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
}

void Workshop::makeBuffer()
{
    buffer = make(vkCreateBuffer, vkDestroyBuffer,
                  {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                   .size = bufferBytes,
                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT
                       | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT});
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    auto* memory = makeMemory(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(device, buffer, memory, 0));
    void* mapped = nullptr;
    check(vkMapMemory(device, memory, 0, bufferBytes, 0, &mapped));
    words = {static_cast<std::uint32_t*>(mapped), bufferBytes / 4};
    std::ranges::fill(words, 0);
    std::iota(words.begin(), words.begin() + 4096, 1);
    std::iota(words.begin() + saltAt / 4, words.end(), 1);
}

void Workshop::makeSets()
{
    constexpr auto dynamic = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    constexpr auto plain = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    constexpr auto stage = VK_SHADER_STAGE_COMPUTE_BIT;
    const std::array<VkDescriptorSetLayoutBinding, 3> bindings{
        {{0, dynamic, 1, stage}, {1, dynamic, 1, stage}, {0, plain, 1, stage}}};
    const auto makeLayout = [&](VkDescriptorSetLayoutCreateFlags flags, std::uint32_t first, std::uint32_t count) {
        return make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                    {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, flags, count, &bindings.at(first)});
    };
    m_setLayouts = {makeLayout(0, 0, 2), makeLayout(0, 2, 1),
                    makeLayout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 2, 1)};

    const std::array<VkDescriptorPoolSize, 2> sizes{{{dynamic, 2}, {plain, 2}}};
    auto* descriptors =
        make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 3, sizes.size(), sizes.data()});
    const auto makeSet = [&](VkDescriptorSetLayout setLayout, VkDescriptorType type,
                             const std::vector<VkDescriptorBufferInfo>& parts) {
        const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, descriptors, 1,
                                               &setLayout};
        VkDescriptorSet set = VK_NULL_HANDLE;
        check(vkAllocateDescriptorSets(device, &info, &set));
        for (std::uint32_t binding = 0; binding < parts.size(); ++binding) {
            const VkWriteDescriptorSet write{
                VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1, type, nullptr, &parts[binding]};
            vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
        }
        return set;
    };
    m_halves = makeSet(m_setLayouts[0], dynamic, {{buffer, 0, halfBytes}, {buffer, 0, halfBytes}});
    salts = {makeSet(m_setLayouts[1], plain, {{buffer, saltAt, 4}}),
             makeSet(m_setLayouts[1], plain, {{buffer, saltAt + saltBytes, 4}})};
}

VkPipelineLayout Workshop::newLayout(bool pushesSalt) const
{
    const std::array sets{m_setLayouts[0], m_setLayouts.at(pushesSalt ? 2 : 1)};
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Constants)};
    const VkPipelineLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, sets.size(), sets.data(), 1, &range};
    VkPipelineLayout made = VK_NULL_HANDLE;
    check(vkCreatePipelineLayout(device, &info, nullptr, &made));
    return made;
}

VkPipeline Workshop::makePipeline(const std::string& shader, std::uint32_t groupSize, bool pushesSalt)
{
    const auto code = shaders.at(shader);
    auto* module = make(vkCreateShaderModule, vkDestroyShaderModule,
                        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});
    const VkSpecializationMapEntry entry{0, 0, sizeof groupSize};
    const VkSpecializationInfo specialization{1, &entry, sizeof groupSize, &groupSize};
    // Its entry point has the shader's name. One of them is for dispatching from a base.
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = shader == "tallies" ? VkPipelineCreateFlags{VK_PIPELINE_CREATE_DISPATCH_BASE_BIT} : 0,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT, module,
                  shader.c_str(), &specialization},
        .layout = newLayout(pushesSalt)};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    m_cleanUps.emplace_back([this, pipeline, itsLayout = info.layout] {
        vkDestroyPipeline(device, pipeline, nullptr);
        vkDestroyPipelineLayout(device, itsLayout, nullptr);
    });
    return pipeline;
}

VkSemaphore Workshop::makeTimeline()
{
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    return make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
}

VkFence Workshop::makeFence()
{
    return make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

VkCommandBuffer Workshop::record(const std::function<void(VkCommandBuffer)>& commands, bool isSecondary)
{
    const VkCommandBufferAllocateInfo info{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
        isSecondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer made = VK_NULL_HANDLE;
    check(vkAllocateCommandBuffers(device, &info, &made));
    const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &nothing};
    check(vkBeginCommandBuffer(made, &begin));
    commands(made);
    check(vkEndCommandBuffer(made));
    return made;
}

void Workshop::turn(VkCommandBuffer commands, VkPipelineLayout with)
{
    constexpr auto stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, stages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
    std::array<std::uint32_t, 2> offsets{};
    offsets.at(++m_turns % 2) = halfBytes;
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, with ? with : layout, 0, 1, &m_halves,
                            offsets.size(), offsets.data());
}

void Workshop::prepare(VkCommandBuffer commands, VkPipeline pipeline, const Constants& constants)
{
    turn(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 1, 1, salts.data(), 0, nullptr);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, &constants);
}

void Workshop::submit(std::span<const VkCommandBuffer> buffers, VkFence fence) const
{
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = static_cast<std::uint32_t>(buffers.size()),
                            .pCommandBuffers = buffers.data()};
    check(vkQueueSubmit(queues[0], 1, &info, fence));
}

void Workshop::run(VkCommandBuffer commands)
{
    submit({&commands, 1}, m_fence);
    check(vkWaitForFences(device, 1, &m_fence, VK_TRUE, UINT64_MAX));
    check(vkResetFences(device, 1, &m_fence));
}

std::uint64_t Workshop::digest() const
{
    check(vkDeviceWaitIdle(device));
    return std::accumulate(words.begin(), words.end(), std::uint64_t{0},
                           [](std::uint64_t sum, std::uint32_t word) { return sum * 1099511628211 + word; });
}

} // namespace leash::test
