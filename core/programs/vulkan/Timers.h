#pragma once

#include "core/cap/ledger/HostOffset.h"
#include "core/cap/pacer/Stamp.h"
#include "core/programs/vulkan/Device.h"

#include <deque>
#include <functional>

namespace leash::layer::vulkan {

/// The objects with which one queue's pieces are timed. Each set of them is used again once its piece has ended.
class Timers : public std::enable_shared_from_this<Timers> {
public:
    struct Timer {
        VkCommandBuffer opening = VK_NULL_HANDLE; // these two take a timestamp each
        VkCommandBuffer closing = VK_NULL_HANDLE;
        VkCommandBuffer part = VK_NULL_HANDLE; // for a piece that has to be recorded
        VkQueryPool queries = VK_NULL_HANDLE;
        VkFence fence = VK_NULL_HANDLE;

        // Asked for a query's result, lavapipe first waits for the whole device, which may be waiting for the program.
        // So on a CPU the timestamps are copied here.
        VkBuffer copies = VK_NULL_HANDLE;
        VkDeviceMemory memory = VK_NULL_HANDLE;
        void* mapped = nullptr;
    };

    Timers(Device& device, std::uint32_t family);

    /// For the thread that has the queue. It throws if the driver is out of memory.
    const Timer& take();

    /// For a timer that was submitted during `sending`. It is used again once the stamp has gone.
    std::unique_ptr<Stamp> stampOf(const Timer& timer, Span sending, std::function<void(Duration)> onTimed);

    /// Before the device is destroyed, when the program's work has ended but our fences may lag behind it.
    void awaitAll();
    void destroyAll();

private:
    class TimerStamp;
    using Ticks = std::array<std::uint64_t, 2>;

    void make(Timer& timer);
    void giveBack(const Timer& timer);
    void makeRoomForCopies(Timer& timer) const;
    std::optional<Ticks> ticksOf(const Timer& timer) const;
    Duration onClock(std::uint64_t ticks);

    Device* m_device; // null once it is gone
    std::uint32_t m_family;
    std::uint32_t m_validBits;
    VkCommandPool m_pool = VK_NULL_HANDLE;

    std::mutex m_mutex;
    std::deque<Timer> m_timers;
    std::vector<const Timer*> m_free;
    std::set<VkFence> m_inFlight;
    VkFence m_newest = VK_NULL_HANDLE;

    // Stamps are read one at a time, and in order.
    std::optional<std::uint64_t> m_lastTicks;
    Duration m_lastTime{};
    HostOffset m_offset;
};

} // namespace leash::layer::vulkan
