#include "core/programs/opencl/DeviceScheduler.h"

#include "core/programs/opencl/EventStamp.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {
namespace {

/// NVIDIA's driver starts a launch's clock before it sends the launch, so a timed one seems about this much longer, and
/// more so on a slow host. That is more than a tiny one takes. Another layer below ours may be timing every launch, and
/// then ours adds nothing.
Duration timingCostOn(const DeviceInfo& device)
{
    return device.isNvidia() && isOnlyOpenClLayer() ? 2700ns : 0ns;
}

/// What a launch with this worst case is seen to take is all overhead.
constexpr Duration nextToNothing = 1us;

} // namespace

DeviceScheduler::DeviceScheduler(Guest& guest, const DeviceInfo& info)
    : PacedDevice(guest, info)
    , m_timingCost(timingCostOn(info))
    , m_isSynchronous(DriverHabits::of(info).isSynchronous)
    , m_cutters(info)
    , m_dispatcher(throttle(), DriverHabits::of(info))
    , m_heldLaunches(throttle(), [this] { return keepHouse(); })
{
    m_dispatcher.post(adoptThisThread);
}

void DeviceScheduler::learnTimingCost(Duration tookDoingNothing)
{
    // By the card's own load figure, for a launch that is not timed.
    constexpr Duration emptyLaunch = 1700ns;
    constexpr Duration mostBelieved = 8us;
    if (const Duration cost = m_timingCost; cost > 0ns)
        m_timingCost = cost + (std::clamp<Duration>(tookDoingNothing - emptyLaunch, 1us, mostBelieved) - cost) / 16;
}

Duration DeviceScheduler::timingCostOf(const LaunchCall& call, const WrappedQueue& queue) const
{
    // By the card's own load figure, what an event without times adds to an empty launch.
    constexpr Duration ofEvent = 1900ns;
    if (!call.event)
        return m_timingCost;
    return queue.isProfiledAlways() ? 0ns : std::max(m_timingCost.load() - ofEvent, 0ns);
}

void DeviceScheduler::send(LaunchCall& call, WrappedQueue& queue, const WrappedKernel::Outlook& outlook)
{
    const auto& kernel = *outlook.onDevice;
    const UncutLaunch launch{.price = kernel.price,
                             .worstCase = outlook.forecast.worstCase(),
                             .timingCost = timingCostOf(call, queue),
                             .waitsForEvents = call.waitsForEvents(queue),
                             .kernel = kernel.report.name,
                             .groups = kernel.twins ? outlook.forecast.groups : 0};
    std::unique_lock order(queue.order);
    auto place = pacer().join(queue, launch);
    cl::UserEvent gate;
    if (!place) {
        order.unlock();
        auto turn = m_heldLaunches.holdsAny(call.queue) ? Pacer::Turn{.pace = throttle().pace(Clock::now())}
                                                        : pacer().awaitTurn(queue, launch, patience(call.queue, 50ms));
        const bool needsGate = !turn.ticket;
        order.lock();
        queue.pacer = &pacer();
        place = pacer().begin(queue, launch, std::move(turn));
        if (needsGate)
            gate = gateFor(call, queue, place->batch);
        queue.beginBatch(call.waits(), gate());
        if (m_isResting.exchange(false))
            m_heldLaunches.wake();
    }

    queue.setProfiling(place->isTimed);
    if (place->isTimed) {
        const auto sent = Clock::now();
        auto end =
            queue.stampOfLast(call.sendWithEvent(gate()),
                              [this, &counts = kernel.counts, profiler = kernel.profiler, outlook](Duration took) {
                                  counts.addTime(took);
                                  if (outlook.forecast.worstCase() < nextToNothing)
                                      learnTimingCost(took);
                                  if (profiler)
                                      profiler->learn(outlook.forecast, outlook.way, took, took);
                              });
        std::vector<std::shared_ptr<Stamp>> awaited(end && !gate() && !queue.timesBatches() ? call.waitCount : 0);
        for (std::size_t i = 0; queue.isWatched() && i < awaited.size(); ++i)
            awaited[i] = stampOfMark(cl::Event(call.waitList[i], true));
        queue.close(*place, sent, std::move(end), std::move(awaited));
        queue.setProfiling(false);
    } else {
        call.send(gate());
        kernel.counts.addTime(place->price);
    }
    order.unlock();

    // Unflushed launches can be merged into one job under the driver's watchdog.
    if (place->isTimed || (gate() && !queue.timesBatches()))
        driver.clFlush(call.queue);
}

cl::UserEvent DeviceScheduler::gateFor(const LaunchCall& call, WrappedQueue& queue, std::shared_ptr<Batch> batch)
{
    const auto ready = call.markReady(queue);
    const cl::UserEvent gate(cl::Context(queue.context, true));
    m_heldLaunches.add(call.queue, queue.isInOrder(), ready,
                       [this, kept = queue.shared_from_this(), batch = std::move(batch), gate](auto& waiter) {
                           const auto askAgain = pacer().tryRelease(*kept, *batch);
                           if (!askAgain) {
                               m_heldLaunches.remove(waiter);
                               clSetUserEventStatus(gate(), CL_COMPLETE);
                           }
                           return askAgain;
                       });
    return ready() ? gate : cl::UserEvent();
}

Duration DeviceScheduler::patience(cl_command_queue queue, Duration wanted)
{
    if (session().hasOpenUserEvents() || m_heldLaunches.holdsAny(queue))
        return 0ns;
    return m_isSynchronous ? std::chrono::years(1) : Session::isInCallback ? 0ns : wanted;
}

Instant DeviceScheduler::keepHouse()
{
    const auto now = Clock::now();
    if (tend())
        m_lastBusy = now;
    if (now - m_swept >= 1s) {
        m_swept = now;
        if (!m_heldLaunches.holdsAny())
            m_dispatcher.post([this] { m_cutters.dropIdle(); });
    }
    m_isResting = now - m_lastBusy > 100ms;
    return now + (m_isResting ? 1s : tendingPeriod());
}

} // namespace leash::layer
