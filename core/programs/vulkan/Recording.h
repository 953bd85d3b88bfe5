#pragma once

#include "core/base/Size3.h"
#include "core/programs/vulkan/Calls.h"
#include "core/programs/vulkan/Kernel.h"

#include <memory_resource>
#include <span>

namespace leash::layer::vulkan {

/// Our copy of what the program has recorded into a command buffer, from which parts of it can be recorded again. It
/// does not change once the buffer has been ended.
class Recording {
public:
    struct Command {
        void (*replay)(const void* arguments, const DeviceCalls& calls, VkCommandBuffer into) = nullptr;
        const void* arguments = nullptr;

        /// The parts of the buffer's state that it sets. Once later commands have set all of them, it has no effect.
        std::span<const std::uint64_t> sets;
    };

    /// A dispatch as the program recorded it, or something else that keeps the device busy.
    struct Step {
        std::size_t command = 0;
        std::size_t end = 0; // of the commands that go with it: a pause must not come before its closing timestamp
        std::shared_ptr<Kernel> kernel;
        std::shared_ptr<Kernel::Price> price;
        Size3 base{};
        Size3 groups{1, 1, 1};
        bool isIndirect = false; // then its groups are not known

        std::uint64_t groupCount() const { return groups[0] * groups[1] * groups[2]; }
    };

    std::vector<Command> commands; // some are missing if it has to stay whole
    std::vector<Step> steps;
    std::optional<std::string> whyWhole;
    bool draws = false;
    bool mayBeSuspended = false; // then the next buffer must be in the same submit
    bool waitsForHost = false;

    /// Keeps a call to one of the DeviceCalls. Whatever the arguments point to has to be kept too.
    template <auto Call, class... Arguments>
    void add(std::span<const std::uint64_t> sets, const std::tuple<Arguments...>& arguments)
    {
        const auto replay = [](const void* kept, const DeviceCalls& calls, VkCommandBuffer into) {
            std::apply([&](auto... each) { (calls.*Call)(into, each...); },
                       *static_cast<const std::tuple<Arguments...>*>(kept));
        };
        commands.push_back({replay, copy(&arguments, 1), {copy(sets.data(), sets.size()), sets.size()}});
    }

    /// These last as long as the recording.
    template <class T>
    T* copy(const T* items, std::size_t count)
    {
        if (!items || count == 0)
            return nullptr;
        auto* room = std::pmr::polymorphic_allocator<T>(&m_memory).allocate(count);
        std::uninitialized_copy_n(items, count, room);
        return room;
    }
    void hold(std::shared_ptr<const void> object);

    /// After a timestamp has been added.
    void noteTimestamp();

    void addSecondary(const std::shared_ptr<const Recording>& secondary);

    /// The first reason is the one that is reported.
    void keepWhole(std::string_view what);

private:
    std::pmr::monotonic_buffer_resource m_memory{4096};
    std::vector<std::shared_ptr<const void>> m_held;
};

/// Records the commands of a recording again, in order, into one command buffer after another.
class Replay {
public:
    Replay(const Recording& recording, const DeviceCalls& calls);

    /// A buffer inherits nothing, so this sets in it the state that the commands so far have left.
    void continueIn(VkCommandBuffer buffer);

    /// The commands before this one.
    void runUpTo(std::size_t command);

    /// Some groups of a step's dispatch, counted in the order in which they start, and what comes before it.
    void runGroups(const Recording::Step& step, std::uint64_t first, std::uint64_t count);

private:
    const Recording& m_recording;
    const DeviceCalls& m_calls;
    VkCommandBuffer m_buffer = VK_NULL_HANDLE;
    std::size_t m_next = 0;
    std::unordered_map<std::uint64_t, std::size_t> m_lastSetters;
};

} // namespace leash::layer::vulkan
