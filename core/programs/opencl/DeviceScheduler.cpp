#include "core/programs/opencl/DeviceScheduler.h"

#include "core/programs/opencl/EventStamp.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {
namespace {

/// These drivers run commands on the thread that enqueues or waits, and cannot be held up by an event of another's.
bool hasSynchronousDriver(const DeviceInfo& device)
{
    return device.platform == "Oclgrind" || device.name.starts_with("basic-") || device.name.starts_with("cpu-minimal");
}

/// NVIDIA's cards are busy for this much longer with a launch that is timed, by their own load figure. That is more
/// than a tiny one takes. Another layer below ours may be timing every launch, and then ours adds nothing.
Duration timingCostOn(const DeviceInfo& device)
{
    return device.isNvidia() && !withoutLayer(currentEnvironment()).contains("OPENCL_LAYERS") ? 2700ns : 0ns;
}

} // namespace

DeviceScheduler::DeviceScheduler(const DeviceInfo& device, const LayerSettings& layerSettings)
    : m_device(device)
    , m_slice(layerSettings.cut.slice.value_or(device.defaultSlice()))
    , m_timingCost(timingCostOn(device))
    , m_isSynchronous(hasSynchronousDriver(device))
    , m_board(layerSettings.journal.parent_path(), CapSettings(layerSettings.configFolder / "caps.json"))
    , m_seat(m_board.shareSeat(layerSettings.job, layerSettings.cap))
    , m_writer(m_board.claimWriter())
    , m_counts(m_board.counts(m_seat.seat))
    , m_throttle(m_board, m_seat.seat, m_writer.writer, m_board.addDevice(device.key()), m_slice,
                 layerSettings.outerJobs)
    , m_pacer(m_throttle)
    , m_cutters(device)
    , m_dispatcher(m_throttle, device.type == DeviceType::Cpu)
    , m_heldLaunches(m_throttle, [this] { return keepHouse(); })
{
    m_dispatcher.post(adoptThisThread);
}

void DeviceScheduler::announce()
{
    if (!m_isAnnounced.exchange(true))
        session().report({.device = m_device.name, .slice = m_slice});
}

void DeviceScheduler::send(LaunchCall& call, WrappedQueue& queue, const WrappedKernel::Outlook& outlook)
{
    const auto& kernel = *outlook.onDevice;
    const UncutLaunch launch{.price = kernel.price,
                             .worstCase = outlook.forecast.worstCase(),
                             .timingCost = call.event ? 0ns : m_timingCost,
                             .waitsForEvents = call.waitCount > 0,
                             .kernel = kernel.report.name,
                             .groups = kernel.twins ? outlook.forecast.groups : 0};
    std::unique_lock order(queue.order);
    auto place = m_pacer.join(queue, launch);
    cl::UserEvent gate;
    if (!place) {
        order.unlock();
        auto turn = m_heldLaunches.holdsAny(call.queue) ? Pacer::Turn{.pace = m_throttle.pace(Clock::now())}
                                                        : m_pacer.awaitTurn(queue, launch, patience(call.queue, 50ms));
        const bool needsGate = !turn.ticket;
        order.lock();
        queue.pacer = &m_pacer;
        place = m_pacer.begin(queue, launch, std::move(turn));
        if (needsGate)
            gate = gateFor(call, queue, place->batch);
        if (m_isResting.exchange(false))
            m_heldLaunches.wake();
    }

    queue.noteLaunch();
    if (place->isTimed) {
        const auto sent = Clock::now();
        auto end = stampOfLaunch(call.sendWithEvent(gate()),
                                 [&counts = kernel.counts, profiler = kernel.profiler, outlook](Duration took) {
                                     counts.addTime(took);
                                     if (profiler)
                                         profiler->learn(outlook.forecast, outlook.way, took, took);
                                 });
        std::vector<std::shared_ptr<Stamp>> awaited(end && !gate() ? call.waitCount : 0);
        for (std::size_t i = 0; queue.isWatched() && i < awaited.size(); ++i)
            awaited[i] = stampOfMark(cl::Event(call.waitList[i], true));
        queue.close(*place, sent, std::move(end), std::move(awaited));
    } else {
        call.send(gate());
        kernel.counts.addTime(place->price);
    }
    order.unlock();

    // Unflushed launches can be merged into one job under the driver's watchdog.
    if (place->isTimed || gate())
        driver.clFlush(call.queue);
}

cl::UserEvent DeviceScheduler::gateFor(const LaunchCall& call, WrappedQueue& queue, std::shared_ptr<Batch> batch)
{
    const auto ready = call.markReady(queue);
    const cl::UserEvent gate(cl::Context(queue.context, true));
    m_heldLaunches.add(call.queue, queue.isInOrder(), ready,
                       [this, kept = queue.shared_from_this(), batch = std::move(batch), gate](auto& waiter) {
                           const auto askAgain = m_pacer.tryRelease(*kept, *batch);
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

void DeviceScheduler::flush()
{
    m_pacer.flush();
    reportClock();
}

void DeviceScheduler::reportClock()
{
    if (m_pacer.usesHostClock() && !m_hasReportedClock.exchange(true))
        session().report({.usedHostClock = true});
}

Instant DeviceScheduler::keepHouse()
{
    const auto now = Clock::now();
    if (m_pacer.tend())
        m_lastBusy = now;
    reportClock();
    if (now - m_swept >= 1s) {
        m_swept = now;
        if (!m_heldLaunches.holdsAny())
            m_dispatcher.post([this] { m_cutters.dropIdle(); });
    }
    m_isResting = now - m_lastBusy > 100ms;
    return now + (m_isResting ? 1s : m_pacer.usesHostClock() ? 1ms : std::clamp<Duration>(m_slice, 1ms, 10ms));
}

} // namespace leash::layer
