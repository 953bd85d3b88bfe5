#include "core/programs/vulkan/Timers.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace leash::layer::vulkan {
namespace {

void require(VkResult result)
{
    if (result != VK_SUCCESS)
        throw std::runtime_error(fmt::format("Vulkan's error {} on making a timer", static_cast<int>(result)));
}

} // namespace

class Timers::TimerStamp : public Stamp {
public:
    TimerStamp(std::shared_ptr<Timers> timers, const Timer& timer, Span sending, std::function<void(Duration)> onTimed)
        : m_timers(std::move(timers))
        , m_timer(timer)
        , m_sending(sending)
        , m_onTimed(std::move(onTimed))
    {
        const std::scoped_lock lock(m_timers->m_mutex);
        const auto& device = *m_timers->m_device;
        auto* const previous = std::exchange(m_timers->m_newest, timer.fence);
        m_wasBehindAnother = m_timers->m_inFlight.contains(previous) && device.statusOf(previous) == VK_NOT_READY;
        m_timers->m_inFlight.insert(timer.fence);
    }
    TimerStamp(const TimerStamp&) = delete;
    TimerStamp& operator=(const TimerStamp&) = delete;
    ~TimerStamp() override { m_timers->giveBack(m_timer); }

    State state() const override
    {
        const std::scoped_lock lock(m_timers->m_mutex);
        const auto* device = m_timers->m_device;
        if (m_status == VK_NOT_READY)
            m_status = device ? device->statusOf(m_timer.fence) : VK_ERROR_DEVICE_LOST;
        return m_status == VK_SUCCESS ? State::Ended : m_status == VK_NOT_READY ? State::Pending : State::Void;
    }

    std::optional<DispatchTimer::Profile> profile() const override
    {
        auto& timers = *m_timers;
        const std::scoped_lock lock(timers.m_mutex);
        const auto ticks = timers.ticksOf(m_timer);
        if (!ticks)
            return std::nullopt;
        const auto previousEnd = timers.m_lastTime;
        const auto start = std::max(timers.onClock(ticks->front()), previousEnd);
        const auto end = std::max(timers.onClock(ticks->back()), start);
        timers.m_offset.noteStart(m_sending.start, start);
        const auto queued = std::min(timers.m_offset.onDevice(m_sending.end), m_wasBehindAnother ? previousEnd : start);
        return {{queued, start, end}};
    }

    void learn(Duration took) override { m_onTimed(took); }

private:
    std::shared_ptr<Timers> m_timers;
    const Timer& m_timer;
    Span m_sending;
    std::function<void(Duration)> m_onTimed;
    bool m_wasBehindAnother = false;
    mutable VkResult m_status = VK_NOT_READY;
};

Timers::Timers(Device& device, std::uint32_t family)
    : m_device(&device)
    , m_family(family)
    , m_validBits(device.families.at(family).timestampValidBits)
{
}

const Timers::Timer& Timers::take()
{
    const std::scoped_lock lock(m_mutex);
    if (m_free.empty()) {
        make(m_timers.emplace_back());
        return m_timers.back();
    }
    const auto& timer = *m_free.back();
    m_free.pop_back();
    require(m_device->calls.ResetFences(m_device->handle, 1, &timer.fence));
    return timer;
}

void Timers::giveBack(const Timer& timer)
{
    const std::scoped_lock lock(m_mutex);
    m_inFlight.erase(timer.fence);
    m_free.push_back(&timer);
}

void Timers::make(Timer& timer)
{
    const auto& calls = m_device->calls;
    auto* const device = m_device->handle;
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, m_family};
    if (!m_pool)
        require(calls.CreateCommandPool(device, &pool, nullptr, &m_pool));
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    require(calls.CreateFence(device, &fence, nullptr, &timer.fence));
    const VkQueryPoolCreateInfo queries{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                                        2};
    if (m_validBits > 0)
        require(calls.CreateQueryPool(device, &queries, nullptr, &timer.queries));
    if (timer.queries && m_device->info.type == DeviceType::Cpu)
        makeRoomForCopies(timer);

    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, m_pool,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    for (auto* buffer : {&timer.opening, &timer.closing, &timer.part}) {
        require(calls.AllocateCommandBuffers(device, &one, buffer));
        require(m_device->setLoaderData(device, *buffer));
    }
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    for (std::uint32_t query = 0; auto* buffer : {timer.opening, timer.closing}) {
        require(calls.BeginCommandBuffer(buffer, &begin));
        if (timer.queries && query == 0)
            calls.CmdResetQueryPool(buffer, timer.queries, 0, 2);
        // Both wait for all earlier commands, so that none of another submit's is charged to this one.
        if (timer.queries)
            calls.CmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer.queries, query++);
        if (timer.copies && buffer == timer.closing) {
            calls.CmdCopyQueryPoolResults(buffer, timer.queries, 0, 2, timer.copies, 0, sizeof(std::uint64_t),
                                          VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
            const VkBufferMemoryBarrier copied{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                               nullptr,
                                               VK_ACCESS_TRANSFER_WRITE_BIT,
                                               VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                                               VK_QUEUE_FAMILY_IGNORED,
                                               VK_QUEUE_FAMILY_IGNORED,
                                               timer.copies,
                                               0,
                                               VK_WHOLE_SIZE};
            calls.CmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                     VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 1,
                                     &copied, 0, nullptr);
        }
        require(calls.EndCommandBuffer(buffer));
    }
}

void Timers::makeRoomForCopies(Timer& timer) const
{
    const auto& calls = m_device->calls;
    auto* const device = m_device->handle;
    const VkBufferCreateInfo buffer{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, sizeof(Ticks),
                                    VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    require(calls.CreateBuffer(device, &buffer, nullptr, &timer.copies));
    VkMemoryRequirements needs{};
    calls.GetBufferMemoryRequirements(device, timer.copies, &needs);
    // All of a CPU's memory is the host's.
    const VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                      static_cast<std::uint32_t>(std::countr_zero(needs.memoryTypeBits))};
    require(calls.AllocateMemory(device, &memory, nullptr, &timer.memory));
    require(calls.BindBufferMemory(device, timer.copies, timer.memory, 0));
    require(calls.MapMemory(device, timer.memory, 0, VK_WHOLE_SIZE, 0, &timer.mapped));
}

std::optional<Timers::Ticks> Timers::ticksOf(const Timer& timer) const
{
    if (!m_device || !timer.queries)
        return std::nullopt;
    if (timer.mapped)
        return *static_cast<const Ticks*>(timer.mapped);
    Ticks ticks{};
    const auto result =
        m_device->calls.GetQueryPoolResults(m_device->handle, timer.queries, 0, ticks.size(), sizeof ticks,
                                            ticks.data(), sizeof ticks[0], VK_QUERY_RESULT_64_BIT);
    return result == VK_SUCCESS ? std::optional(ticks) : std::nullopt;
}

std::unique_ptr<Stamp> Timers::stampOf(const Timer& timer, Span sending, std::function<void(Duration)> onTimed)
{
    return std::make_unique<TimerStamp>(shared_from_this(), timer, sending, std::move(onTimed));
}

Duration Timers::onClock(std::uint64_t ticks)
{
    // The counter may wrap, so each reading is taken as the nearest to the last.
    const auto spareBits = 64 - m_validBits;
    const auto since = ticks - std::exchange(m_lastTicks, ticks).value_or(ticks);
    const auto signedSince = static_cast<std::int64_t>(since << spareBits) >> spareBits;
    return m_lastTime += Duration(std::llround(static_cast<double>(signedSince) * m_device->nanosecondsPerTick));
}

void Timers::awaitAll()
{
    constexpr Duration ample = 5s;
    const std::scoped_lock lock(m_mutex);
    if (const std::vector fences(m_inFlight.begin(), m_inFlight.end()); !fences.empty())
        m_device->calls.WaitForFences(m_device->handle, fences.size(), fences.data(), VK_TRUE, ample.count());
}

void Timers::destroyAll()
{
    const std::scoped_lock lock(m_mutex);
    const auto& device = *std::exchange(m_device, nullptr);
    device.calls.DestroyCommandPool(device.handle, m_pool, nullptr);
    for (const auto& timer : m_timers) {
        device.calls.DestroyQueryPool(device.handle, timer.queries, nullptr);
        device.calls.DestroyFence(device.handle, timer.fence, nullptr);
        device.calls.DestroyBuffer(device.handle, timer.copies, nullptr);
        device.calls.FreeMemory(device.handle, timer.memory, nullptr);
    }
}

} // namespace leash::layer::vulkan
