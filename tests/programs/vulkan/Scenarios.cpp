// What gpuleash-vulkan-client SCENARIO [KEY=VALUE]... can do. All but `load` print only a digest of their results.

#include "tests/programs/vulkan/Workshop.h"

#include <fmt/format.h>

#include <chrono>
#include <future>

namespace leash::test {
namespace {

constexpr auto computing = VK_PIPELINE_BIND_POINT_COMPUTE;

void show(const Workshop& shop)
{
    fmt::print("{:016x}\n", shop.digest());
}

VkCommandBuffer oneDispatch(Workshop& shop, VkPipeline pipeline, std::uint32_t seed, std::uint32_t groups = 5)
{
    return shop.record([&](VkCommandBuffer commands) {
        shop.prepare(commands, pipeline, {.seed = seed});
        vkCmdDispatch(commands, groups, 1, 1);
    });
}

void pushSeed(VkCommandBuffer commands, VkPipelineLayout layout, std::uint32_t seed)
{
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, offsetof(Workshop::Constants, seed), sizeof seed,
                       &seed);
}

void brief(const Options& /*options*/)
{
    Workshop shop;
    auto* commands = oneDispatch(shop, shop.makePipeline("loops"), 1, 1);
    for (int i = 0; i < 100; ++i)
        shop.run(commands);
    show(shop);
}

/// Enough unfenced submits for most of them to go untimed, with each kind of wait in between.
void stream(const Options& /*options*/)
{
    Workshop shop;
    auto* commands = oneDispatch(shop, shop.makePipeline("loops"), 1, 1);
    for (int i = 1; i <= 1200; ++i) {
        shop.submit({&commands, 1});
        if (i % 90 == 0)
            shop.run(commands);
        else if (i % 90 == 30)
            check(vkQueueWaitIdle(shop.queues[0]));
        else if (i % 90 == 60)
            shop.run(shop.record([](VkCommandBuffer) {}));
    }
    show(shop);
}

/// Each part of the state is set at other times, and the buffer outlives the layout that it was recorded with.
void state(const Options& /*options*/)
{
    Workshop shop;
    const std::array pipelines{shop.makePipeline("loops"), shop.makePipeline("flat", 64)};
    auto* layout = shop.newLayout();
    auto* recorded = shop.record([&](VkCommandBuffer commands) {
        shop.prepare(commands, pipelines[0], {});
        for (std::uint32_t i = 0; i < 30; ++i) {
            shop.turn(commands, layout);
            if (i % 3 == 2)
                pushSeed(commands, layout, i);
            if (i % 5 == 4)
                vkCmdBindPipeline(commands, computing, pipelines.at(i % 2));
            if (i % 7 == 6)
                vkCmdBindDescriptorSets(commands, computing, layout, 1, 1, &shop.salts.at(i % 2), 0, nullptr);
            vkCmdDispatch(commands, i % 4, 1, 1);
        }
    });
    vkDestroyPipelineLayout(shop.device, layout, nullptr);
    for (int i = 0; i < 3; ++i)
        shop.run(recorded);
    show(shop);
}

void pushedDescriptors(const Options& /*options*/)
{
    Workshop shop;
    auto* pipeline = shop.makePipeline("loops", 16, true);
    auto* layout = shop.newLayout(true);
    const VkDescriptorUpdateTemplateEntry entry{0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                sizeof(VkDescriptorBufferInfo)};
    const VkDescriptorUpdateTemplateCreateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr,        0,         1,      &entry,
        VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,  VK_NULL_HANDLE, computing, layout, 1};
    auto* pattern = shop.make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate, info);
    shop.run(shop.record([&](VkCommandBuffer commands) {
        const Workshop::Constants constants;
        vkCmdBindPipeline(commands, computing, pipeline);
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, &constants);
        for (int i = 0; i < 12; ++i) {
            shop.turn(commands, layout);
            const std::array<VkDescriptorBufferInfo, 2> salts{
                {{shop.buffer, Workshop::saltAt, 4}, {shop.buffer, Workshop::saltAt + Workshop::saltBytes, 4}}};
            const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                             nullptr,
                                             VK_NULL_HANDLE,
                                             0,
                                             0,
                                             1,
                                             entry.descriptorType,
                                             nullptr,
                                             salts.data()};
            if (i % 6 == 0)
                shop.find<PFN_vkCmdPushDescriptorSetKHR>("vkCmdPushDescriptorSetKHR")(commands, computing, layout, 1, 1,
                                                                                      &write);
            else if (i % 6 == 3)
                shop.find<PFN_vkCmdPushDescriptorSetWithTemplateKHR>("vkCmdPushDescriptorSetWithTemplateKHR")(
                    commands, pattern, layout, 1, salts.data());
            vkCmdDispatch(commands, 3, 1, 1);
        }
    }));
    vkDestroyPipelineLayout(shop.device, layout, nullptr);
    show(shop);
}

/// Transfers, events and timestamps lie between its dispatches.
void mixedCommands(const Options& /*options*/)
{
    Workshop shop;
    auto* pipeline = shop.makePipeline("loops");
    auto* event = shop.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
    shop.run(shop.record([&](VkCommandBuffer commands) {
        const auto dispatch = [&] {
            shop.prepare(commands, pipeline, {});
            vkCmdDispatch(commands, 4, 1, 1);
            shop.turn(commands);
        };
        dispatch();
        vkCmdFillBuffer(commands, shop.buffer, 64, 64, 7);
        const std::array<std::uint32_t, 2> salt{5, 6};
        vkCmdUpdateBuffer(commands, shop.buffer, Workshop::saltAt, sizeof salt, salt.data());
        dispatch();
        const VkBufferCopy2 region{VK_STRUCTURE_TYPE_BUFFER_COPY_2, nullptr, 0, 128, 32};
        const VkCopyBufferInfo2 copy{
            VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2, nullptr, shop.buffer, shop.buffer, 1, &region};
        vkCmdCopyBuffer2(commands, &copy);
        constexpr auto all = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
        const VkMemoryBarrier2 barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, all,
                                       VK_ACCESS_2_MEMORY_WRITE_BIT,       all,     VK_ACCESS_2_MEMORY_READ_BIT};
        const VkDependencyInfo dependency{VK_STRUCTURE_TYPE_DEPENDENCY_INFO, nullptr, 0, 1, &barrier};
        vkCmdPipelineBarrier2(commands, &dependency);
        vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
        dispatch();
        vkCmdWaitEvents(commands, 1, &event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                        nullptr, 0, nullptr, 0, nullptr);
        dispatch();
        const VkBufferCopy last{0, 256, 32};
        vkCmdCopyBuffer(commands, shop.buffer, shop.buffer, 1, &last);
    }));
    show(shop);
}

void groups(const Options& /*options*/)
{
    Workshop shop;
    const std::array pipelines{shop.makePipeline("loops"), shop.makePipeline("tallies")};
    shop.run(shop.record([&](VkCommandBuffer commands) {
        shop.prepare(commands, pipelines[0], {.rounds = 60000, .width = 7, .height = 6});
        vkCmdDispatch(commands, 7, 6, 5);
        shop.prepare(commands, pipelines[1], {.width = 7, .height = 6});
        vkCmdDispatchBase(commands, 2, 1, 3, 5, 4, 2);
    }));
    show(shop);
}

/// Secondary and empty buffers, in batches of both forms that a binary semaphore joins.
void batches(const Options& /*options*/)
{
    Workshop shop;
    auto* pipeline = shop.makePipeline("loops");
    const auto twoDispatches = [&](VkCommandBuffer commands) {
        for (const std::uint32_t seed : {2, 3}) {
            shop.prepare(commands, pipeline, {.seed = seed});
            vkCmdDispatch(commands, 3, 1, 1);
        }
    };
    auto* secondary = shop.record(twoDispatches, true);
    const std::array buffers{shop.record([](VkCommandBuffer) {}), oneDispatch(shop, pipeline, 4),
                             shop.record([&](VkCommandBuffer commands) {
                                 shop.turn(commands);
                                 vkCmdExecuteCommands(commands, 1, &secondary);
                                 twoDispatches(commands);
                             }),
                             shop.record([](VkCommandBuffer) {})};
    auto* semaphore = shop.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
    constexpr auto first = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    const std::array<VkSubmitInfo, 4> infos{{{first, nullptr, 0, nullptr, nullptr, 1, buffers.data()},
                                             {first, nullptr, 0, nullptr, nullptr, 4, buffers.data()},
                                             {first, nullptr, 0, nullptr, nullptr, 2, &buffers[1], 1, &semaphore},
                                             {first}}};
    const std::array fences{shop.makeFence(), shop.makeFence(), shop.makeFence()};
    check(vkQueueSubmit(shop.queues[0], infos.size(), infos.data(), fences[0]));

    const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, 0,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkCommandBufferSubmitInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, buffers[2]};
    const VkSubmitInfo2 second{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &buffer};
    check(vkQueueSubmit2(shop.queues.back(), 1, &second, fences[1]));
    check(vkQueueSubmit(shop.queues[0], 0, nullptr, fences[2]));
    check(vkWaitForFences(shop.device, fences.size(), fences.data(), VK_TRUE, UINT64_MAX));
    show(shop);
}

/// All of its submits are made before the one signal that lets the first begin.
void waitBeforeSignal(const Options& /*options*/)
{
    Workshop shop;
    auto* timeline = shop.makeTimeline();
    auto* commands = oneDispatch(shop, shop.makePipeline("loops"), 1, 9);
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    for (std::uint64_t round = 0, value = 1; round < 5; ++round, ++value) {
        const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline, value};
        for (int i = 0; i < 6; ++i, ++value) {
            const auto next = value + 1;
            const VkTimelineSemaphoreSubmitInfo values{
                VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &value, 1, &next};
            const VkSubmitInfo info{
                VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &timeline, &stage, 1, &commands, 1, &timeline};
            check(vkQueueSubmit(shop.queues[i % shop.queues.size()], 1, &info, VK_NULL_HANDLE));
        }
        check(vkSignalSemaphore(shop.device, &signal));
        const VkSemaphoreWaitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &value};
        check(vkWaitSemaphores(shop.device, &wait, UINT64_MAX));
    }
    show(shop);
}

void devicesAndThreads(const Options& /*options*/)
{
    std::vector<std::future<std::uint64_t>> digests;
    for (const std::uint32_t seed : {1, 2, 3}) {
        digests.push_back(std::async(std::launch::async, [seed] {
            Workshop shop;
            auto* commands = oneDispatch(shop, shop.makePipeline("loops"), seed);
            for (int i = 0; i < 20; ++i)
                shop.submit({&commands, 1});
            return shop.digest();
        }));
    }
    for (auto& digest : digests)
        fmt::print("{:016x}\n", digest.get());
}

/// Each of its kernels has another reason for staying whole.
void whole(const Options& /*options*/)
{
    Workshop shop;
    shop.run(oneDispatch(shop, shop.makePipeline("counts"), 1));
    shop.run(oneDispatch(shop, shop.makePipeline("waits"), 1));
    shop.run(shop.record([&, pipeline = shop.makePipeline("loops")](VkCommandBuffer commands) {
        shop.prepare(commands, pipeline, {.width = 1, .height = 2});
        vkCmdDispatchIndirect(commands, shop.buffer, Workshop::saltAt);
    }));
    auto* queries = shop.make(vkCreateQueryPool, vkDestroyQueryPool,
                              {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_PIPELINE_STATISTICS,
                               1, VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT});
    shop.run(shop.record([&, pipeline = shop.makePipeline("flat")](VkCommandBuffer commands) {
        vkCmdResetQueryPool(commands, queries, 0, 1);
        vkCmdBeginQuery(commands, queries, 0, 0);
        for (int i = 0; i < 2; ++i) {
            shop.prepare(commands, pipeline, {});
            vkCmdDispatch(commands, 5, 1, 1);
        }
        vkCmdEndQuery(commands, queries, 0);
    }));
    check(vkGetQueryPoolResults(shop.device, queries, 0, 1, 4, shop.words.data(), 4, VK_QUERY_RESULT_WAIT_BIT));
    show(shop);
}

std::uint32_t numberIn(const Options& options, const char* key, std::uint32_t usual)
{
    return options.contains(key) ? std::stoul(options.at(key)) : usual;
}

/// Submits one buffer again and again. After each, it prints the seconds so far, the submits, and the seconds for which
/// its dispatches have run by its own timestamps, if `timed` is 1.
void load(const Options& options)
{
    Workshop shop;
    const auto dispatches = numberIn(options, "dispatches", 1);
    const auto stamps = numberIn(options, "timed", 0) * 2 * dispatches;
    auto* queries =
        shop.make(vkCreateQueryPool, vkDestroyQueryPool,
                  {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, stamps + 1});
    auto* pipeline = shop.makePipeline("loops", numberIn(options, "size", 16));
    const auto groups = numberIn(options, "groups", 1);
    auto* recorded = shop.record([&](VkCommandBuffer commands) {
        vkCmdResetQueryPool(commands, queries, 0, stamps + 1);
        for (std::uint32_t i = 0; i < dispatches; ++i) {
            shop.prepare(commands, pipeline, {.rounds = numberIn(options, "rounds", 20000), .width = groups});
            if (stamps > 0)
                vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * i);
            vkCmdDispatch(commands, groups, numberIn(options, "rows", 1), 1);
            if (stamps > 0)
                vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * i + 1);
        }
    });
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(shop.physical, &properties);
    // A driver may compile in the first submit.
    shop.run(oneDispatch(shop, pipeline, 1, 1));

    const auto start = std::chrono::steady_clock::now();
    double busy = 0;
    std::vector<std::uint64_t> ticks(stamps);
    for (std::uint32_t done = 1; done <= numberIn(options, "submits", UINT32_MAX - 1); ++done) {
        shop.run(recorded);
        if (stamps > 0)
            check(vkGetQueryPoolResults(shop.device, queries, 0, stamps, 8 * ticks.size(), ticks.data(), 8,
                                        VK_QUERY_RESULT_64_BIT));
        for (std::size_t i = 0; i < ticks.size(); i += 2)
            busy += static_cast<double>(ticks[i + 1] - ticks[i]) * properties.limits.timestampPeriod / 1e9;
        fmt::print("{:.6f} {} {:.6f}\n",
                   std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), done, busy);
        std::fflush(stdout);
    }
}

} // namespace
} // namespace leash::test

int main(int count, char** words)
try {
    using namespace leash::test;
    const std::map<std::string, void (*)(const Options&)> scenarios{{"brief", brief},
                                                                    {"stream", stream},
                                                                    {"state", state},
                                                                    {"pushedDescriptors", pushedDescriptors},
                                                                    {"mixedCommands", mixedCommands},
                                                                    {"groups", groups},
                                                                    {"batches", batches},
                                                                    {"waitBeforeSignal", waitBeforeSignal},
                                                                    {"devicesAndThreads", devicesAndThreads},
                                                                    {"whole", whole},
                                                                    {"fft", runFft},
                                                                    {"load", load}};
    Options options;
    for (const std::string word : std::span(words, count).subspan(std::min(count, 2)))
        options[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    scenarios.at(count > 1 ? words[1] : "")(options);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
