#include "core/programs/vulkan/Recording.h"

#include "core/cutting/sizing/Limits.h"

#include <fmt/format.h>

namespace leash::layer::vulkan {

void Recording::hold(std::shared_ptr<const void> object)
{
    if (m_held.empty() || m_held.back() != object)
        m_held.push_back(std::move(object));
}

void Recording::noteTimestamp()
{
    // One that follows new state, or another timestamp, belongs to the next dispatch.
    if (whyWhole || steps.empty() || steps.back().end != steps.back().command + 1)
        return;
    if (std::ranges::all_of(std::span(commands).subspan(steps.back().end),
                            [](const Command& command) { return command.sets.empty(); }))
        steps.back().end = commands.size();
}

void Recording::addSecondary(const std::shared_ptr<const Recording>& secondary)
{
    // It inherits no state and leaves none, so its commands can stand in the place of the call.
    hold(secondary);
    for (auto step : secondary->steps) {
        step.command += commands.size();
        step.end += commands.size();
        steps.push_back(std::move(step));
    }
    commands.insert(commands.end(), secondary->commands.begin(), secondary->commands.end());
    if (!whyWhole)
        whyWhole = secondary->whyWhole;
    draws |= secondary->draws;
    mayBeSuspended |= secondary->mayBeSuspended;
    waitsForHost |= secondary->waitsForHost;
}

void Recording::keepWhole(std::string_view what)
{
    if (!whyWhole)
        whyWhole = fmt::format("its command buffer has {}, which we cannot record again", what);
}

Replay::Replay(const Recording& recording, const DeviceCalls& calls)
    : m_recording(recording)
    , m_calls(calls)
{
}

void Replay::continueIn(VkCommandBuffer buffer)
{
    m_buffer = buffer;
    // Validation overlooks a program's missing barrier between two writes, but only within one buffer.
    constexpr auto stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    if (m_next > 0)
        m_calls.CmdPipelineBarrier(m_buffer, stages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
    std::set<std::size_t> inForce;
    for (const auto& [state, command] : m_lastSetters)
        inForce.insert(command);
    for (const auto index : inForce) {
        const auto& command = m_recording.commands[index];
        command.replay(command.arguments, m_calls, m_buffer);
    }
}

void Replay::runUpTo(std::size_t command)
{
    for (; m_next < command; ++m_next) {
        const auto& [replay, arguments, sets] = m_recording.commands[m_next];
        replay(arguments, m_calls, m_buffer);
        for (const auto state : sets)
            m_lastSetters[state] = m_next;
    }
}

void Replay::runGroups(const Recording::Step& step, std::uint64_t first, std::uint64_t count)
{
    runUpTo(step.command);
    m_next = step.command + 1;
    for (const auto end = first + count; first < end;) {
        const auto [at, size] = nextBox(step.groups, first, end - first);
        m_calls.CmdDispatchBase(m_buffer, step.base[0] + at[0], step.base[1] + at[1], step.base[2] + at[2], size[0],
                                size[1], size[2]);
        first += size[0] * size[1] * size[2];
    }
}

} // namespace leash::layer::vulkan
