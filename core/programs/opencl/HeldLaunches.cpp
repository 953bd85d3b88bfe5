#include "core/programs/opencl/HeldLaunches.h"

#include "core/programs/opencl/Driver.h"
#include "core/programs/opencl/Session.h"

#include <sys/prctl.h>

namespace leash::layer {
namespace {

bool mayWait()
{
    return !session().hasOpenUserEvents() && !Session::isInCallback;
}

} // namespace

HeldLaunches::HeldLaunches(const Throttle& throttle, std::function<Instant()> chore)
    : m_throttle(throttle)
    , m_chore(std::move(chore))
    , m_choreDue(Clock::now() + 10ms)
    , m_thread([this] { watch(); })
{
}

void HeldLaunches::add(cl_command_queue queue, bool isInOrder, cl::Event ready, Start start)
{
    const auto waiter = std::make_shared<Waiter>(Waiter{queue, std::move(ready), std::move(start)});
    const std::scoped_lock lock(m_mutex);
    auto& line = m_lines[queue];
    line.isInOrder = isInOrder;
    line.waiters.push_back(waiter);
    if (m_count++ == 0)
        m_lastProgress = Clock::now();
    if (line.waiters.size() == 1 || !isInOrder)
        noteChange();
}

void HeldLaunches::remove(const Waiter& waiter)
{
    // Goes after the lock, since its destructor calls the driver.
    std::list<std::shared_ptr<Waiter>> removed;
    const std::scoped_lock lock(m_mutex);
    const auto line = m_lines.find(waiter.queue);
    auto& waiters = line->second.waiters;
    removed.splice(removed.end(), waiters, std::ranges::find(waiters, &waiter, &std::shared_ptr<Waiter>::get));
    if (waiters.empty())
        m_lines.erase(line);
    --m_count;
    m_lastProgress = Clock::now();
    noteChange();
}

bool HeldLaunches::holdsAny(cl_command_queue queue)
{
    if (!holdsAny())
        return false;
    const std::scoped_lock lock(m_mutex);
    return m_lines.contains(queue);
}

void HeldLaunches::awaitRoom(cl_command_queue queue, bool mayBeShort)
{
    constexpr std::size_t stream = 16;
    constexpr std::size_t most = 128;
    constexpr Duration stall = 100ms;
    if (m_count < stream || !mayWait())
        return;

    std::unique_lock lock(m_mutex);
    const auto waiting = [&] { return m_lines.contains(queue) ? m_lines.at(queue).waiters.size() : 0; };
    awaitUnlessStalled(lock, [&] { return waiting() < most; });
    if (!mayBeShort || waiting() < stream)
        return;
    while (waiting() > 0 && Clock::now() < m_lastProgress + stall)
        m_changed.wait_until(lock, m_lastProgress + stall);
}

void HeldLaunches::awaitClear(cl_command_queue queue)
{
    std::unique_lock lock(m_mutex);
    awaitUnlessStalled(lock, [&] { return !m_lines.contains(queue); });
}

/// What stalls the launches may be the caller itself, through a lock that a callback wants, say. It is then let go at a
/// pace that keeps the line from filling the memory.
void HeldLaunches::awaitUnlessStalled(std::unique_lock<std::mutex>& lock, const std::function<bool()>& condition)
{
    for (Duration step = 1ms; mayWait() && !m_changed.wait_for(lock, step, condition); step = 50ms) {
        if (m_throttle.isStalled(Clock::now()))
            return;
    }
}

void HeldLaunches::wake()
{
    const std::scoped_lock lock(m_mutex);
    m_choreDue = {};
    noteChange();
}

void HeldLaunches::noteChange()
{
    ++m_changes;
    m_lastChange = Clock::now();
    m_changed.notify_all();
}

void HeldLaunches::watch()
{
    adoptThisThread();
    prctl(PR_SET_NAME, "held launches");
    prctl(PR_SET_TIMERSLACK, Duration(5us).count());
    for (std::unique_lock lock(m_mutex);;) {
        std::vector<std::shared_ptr<Waiter>> candidates;
        for (const auto& [queue, line] : m_lines)
            std::copy_n(line.waiters.begin(), line.isInOrder ? 1 : line.waiters.size(), std::back_inserter(candidates));
        const auto changes = m_changes;
        const auto lastChange = m_lastChange;
        auto choreDue = std::exchange(m_choreDue, Instant::max());
        lock.unlock();

        auto next = Instant::max();
        for (const auto& waiter : std::exchange(candidates, {}))
            session().attempt([&] { next = std::min(next, attend(*waiter, lastChange)); });
        if (Clock::now() >= choreDue && !session().attempt([&] { choreDue = m_chore(); }))
            choreDue = Clock::now() + 1s;

        lock.lock();
        m_choreDue = std::min(m_choreDue, choreDue);
        m_changed.wait_until(lock, std::min(next, m_choreDue), [&] { return m_changes != changes; });
    }
}

/// Returns when the waiter next needs attention.
Instant HeldLaunches::attend(Waiter& waiter, Instant lastChange)
{
    if (!waiter.due)
        return Instant::max();
    if (waiter.status > CL_COMPLETE && waiter.ready()) {
        // A driver that will not say has lost its device, and the launch fails rather than wait for ever.
        if (const auto error = clGetEventInfo(waiter.ready(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof waiter.status,
                                              &waiter.status, nullptr)) {
            waiter.status = error;
            waiter.isStatusOurs = true;
        }
    }
    const auto now = Clock::now();
    if (waiter.status > CL_COMPLETE && waiter.ready())
        return now + std::clamp<Duration>((now - lastChange) / 16, 10us, 2ms);

    // A new cap must not have to wait for the old one's turn.
    constexpr Duration askEvery = 10ms;
    waiter.due = waiter.start(waiter);
    return waiter.due ? std::min(*waiter.due, now + askEvery) : Instant::max();
}

} // namespace leash::layer
