#include "core/layer/Lane.h"

#include "core/layer/Session.h"

namespace leash::layer {
namespace {

/// These drivers run commands on the thread that enqueues or waits, and cannot be held up by an event of another's.
bool isSynchronous(const DeviceInfo& device)
{
    return device.platform == "Oclgrind" || device.name.starts_with("basic-") || device.name.starts_with("cpu-minimal");
}

template <class Claim>
Claim claimed(std::optional<Claim> claim)
{
    if (!claim)
        throw Error(ExitStatus::RunFailed, "too many processes are on the leash at once");
    return std::move(*claim);
}

} // namespace

Lane::Lane(const DeviceInfo& device, const Attachment& attachment)
    : m_device(device)
    , m_slice(attachment.cut.slice.value_or(device.defaultSlice()))
    , m_isSynchronous(isSynchronous(device))
    , m_board(attachment.journal.parent_path(), CapSettings(attachment.configFolder / "caps.json"))
    , m_seat(claimed(m_board.shareSeat(attachment.job, attachment.cap)))
    , m_writer(claimed(m_board.claimWriter()))
    , m_throttle(m_board, m_seat.seat, m_writer.writer, m_board.addDevice(device.key()), m_slice)
    , m_pacer(m_throttle)
    , m_cutters(device)
    , m_dispatcher(m_throttle, device.type == DeviceType::Cpu)
    , m_waitingRoom([this] { return keepHouse(); })
{
    m_dispatcher.post(adoptThisThread);
    session().report({.device = device.name, .slice = m_slice});
}

void Lane::send(LaunchCall& call, WrappedQueue& queue, const std::string& kernel, const Quote& quote,
                const std::shared_ptr<KernelCosts>& costs)
{
    auto place = m_pacer.join(call.queue, quote);
    bool needsGate = false;
    if (!place) {
        // Out of order, a gate before the first launch would not hold back the others.
        place = m_pacer.begin(call.queue, quote, queue.isInOrder, kernel);
        needsGate =
            m_waitingRoom.holdsAny(call.queue) || !m_pacer.awaitTicket(*place->batch, patience(call.queue, 50ms));
        if (m_isResting.exchange(false))
            m_waitingRoom.wake();
    }

    std::unique_lock order(queue.order);
    cl::UserEvent gate;
    if (needsGate) {
        const auto ready = call.markReady(queue);
        cl::UserEvent pass(cl::Context(queue.context, true));
        m_waitingRoom.add(call.queue, queue.isInOrder, ready, [this, batch = place->batch, pass](auto& waiter) {
            const auto askAgain = m_pacer.tryTicket(*batch);
            if (!askAgain) {
                m_waitingRoom.remove(waiter);
                clSetUserEventStatus(pass(), CL_COMPLETE);
            }
            return askAgain;
        });
        if (ready())
            gate = std::move(pass);
    }
    if (place->isLast) {
        const auto sent = Clock::now();
        m_pacer.close(*place->batch, call.sendWithEvent(gate()), sent, costs, quote);
    } else {
        call.send(gate());
    }
    order.unlock();

    // Unflushed launches can be merged into one job under the driver's watchdog.
    if (place->isLast || needsGate) {
        driver.clFlush(call.queue);
        m_pacer.settle();
    }
}

Duration Lane::patience(cl_command_queue queue, Duration wanted)
{
    if (session().openUserEvents > 0 || m_waitingRoom.holdsAny(queue))
        return 0ns;
    return m_isSynchronous ? std::chrono::years(1) : wanted;
}

void Lane::flush()
{
    m_pacer.settle(0ns);
    m_tally.publish(m_pacer.usesHostClock());
}

Instant Lane::keepHouse()
{
    const auto now = Clock::now();
    if (m_pacer.settle())
        m_lastBusy = now;
    // Ever less often, so that the journal of a program that runs for days stays small.
    if (now - m_published > std::max<Duration>(250ms, (now - m_opened) / 50)) {
        m_published = now;
        m_tally.publish(m_pacer.usesHostClock());
    }
    if (now - m_swept >= 1s) {
        m_swept = now;
        if (!m_waitingRoom.holdsAny())
            m_dispatcher.post([this] { m_cutters.dropIdle(); });
    }
    m_isResting = now - m_lastBusy > 1s;
    return now + (m_isResting ? 1s : m_pacer.usesHostClock() ? 1ms : 10ms);
}

} // namespace leash::layer
