#include "core/cutting/dispatch/Dispatcher.h"

#include <sys/prctl.h>

namespace leash {
namespace {

/// The second keeps the device busy while the host deals with the first.
constexpr std::size_t mostInFlight = 2;

/// Sleeping through less than this costs more than it saves. Drivers spin while they wait, so it is not done longer.
constexpr Duration worthSpinning = 100us;

/// Dispatches that have the device to themselves last no more than this many times what they were sized for.
constexpr double usualScatter = 1.25;

/// Nobody notifies us of a pause that ends with the death of the job's supervisor.
constexpr Duration pauseCheckPeriod = 250ms;

std::optional<DispatchTimer::Profile> profileOfAll(const Cutter::Events& events)
{
    auto profile = profileOf(events.first);
    const auto last = events.kernel() == events.first() ? profile : profileOf(events.kernel);
    if (!profile || !last)
        return std::nullopt;
    profile->end = last->end;
    return profile;
}

} // namespace

std::optional<DispatchTimer::Profile> profileOf(const cl::Event& event)
{
    try {
        return DispatchTimer::Profile{Duration(event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>()),
                                      Duration(event.getProfilingInfo<CL_PROFILING_COMMAND_START>()),
                                      Duration(event.getProfilingInfo<CL_PROFILING_COMMAND_END>())};
    } catch (const cl::Error&) {
        return std::nullopt;
    }
}

Dispatcher::Dispatcher(Throttle& throttle, DriverHabits habits)
    : m_throttle(throttle)
    , m_habits(habits)
    , m_thread([this](const std::stop_token& stop) { serve(stop); })
{
}

std::future<Dispatcher::Stop> Dispatcher::submit(Work work)
{
    const auto task =
        std::make_shared<std::packaged_task<Stop()>>([this, work = std::move(work)] { return run(work); });
    auto future = task->get_future();
    post([task] { (*task)(); });
    return future;
}

void Dispatcher::post(std::function<void()> task)
{
    const std::scoped_lock lock(m_mutex);
    m_waiting.push_back(std::move(task));
    m_submitted.notify_one();
}

void Dispatcher::serve(const std::stop_token& stop)
{
    prctl(PR_SET_NAME, "dispatcher");
    prctl(PR_SET_TIMERSLACK, Duration(5us).count());
    std::unique_lock lock(m_mutex);
    while (m_submitted.wait(lock, stop, [&] { return !m_waiting.empty(); })) {
        auto task = std::move(m_waiting.front());
        m_waiting.pop_front();
        lock.unlock();
        std::exchange(task, nullptr)();
        lock.lock();
    }
}

Dispatcher::Stop Dispatcher::run(const Work& work)
{
    m_inFlight.clear();
    m_recentTimes = {};
    m_hasStarted = m_hasSettled = false;
    auto& seat = m_throttle.seat();

    std::optional<Stop> stop;
    while (!stop || !m_inFlight.empty()) {
        const auto notifications = seat.wakeSignal.notifications();
        auto wake = Instant::max();
        if (!m_inFlight.empty()) {
            const auto lookAgain = trySettle(work);
            if (!lookAgain)
                continue;
            wake = *lookAgain;
        }

        m_pace = m_throttle.pace(Clock::now());
        work.cutter.setSlice(m_pace.slice);
        if (!stop && work.cutter.isSent()) {
            if (work.nextLaunch())
                work.cutter.open();
            else
                stop = Stop::Finished;
        }
        if (!stop)
            stop = reasonToStop(work);

        const bool isPaused = m_throttle.isPaused();
        const auto expected = !stop && hasRoom() && !isPaused ? work.cutter.peek() : std::nullopt;
        if (const auto askAgain = expected ? trySend(work, *expected) : wake;
            askAgain && !(stop && m_inFlight.empty())) {
            if (isPaused) {
                m_throttle.withdraw();
                wake = std::min(wake, Clock::now() + pauseCheckPeriod);
            }
            // Waking is costly, so when the next turn comes soon after a dispatch ends, one waking serves for both.
            if (expected && m_hasSettled && *askAgain > wake && *askAgain - wake < m_pace.slice / 4)
                wake = *askAgain;
            seat.wakeSignal.sleep(notifications,
                                  std::min({wake, *askAgain, stop ? wake : work.deadline().value_or(wake)}));
        }
    }
    m_throttle.withdraw();
    return *stop;
}

std::optional<Dispatcher::Stop> Dispatcher::reasonToStop(const Work& work) const
{
    if (m_throttle.isCancelled())
        return Stop::Cancelled;
    if (const auto deadline = work.deadline(); deadline && Clock::now() >= *deadline)
        return Stop::TimedOut;
    if (work.longestDispatch && work.cutter.peek() > work.longestDispatch)
        return Stop::TooLong;
    return std::nullopt;
}

std::optional<Instant> Dispatcher::trySend(const Work& work, Duration expected)
{
    const auto now = Clock::now();
    const auto answer = m_throttle.request(now, expected);
    if (!answer.ticket)
        return answer.askAgain;

    const bool isFirst = !m_hasSettled && m_inFlight.empty();
    if (isFirst)
        work.onFirstDispatch();
    Cutter::Events events;
    try {
        events = work.cutter.send(work.queue);
    } catch (const cl::Error& error) {
        if (isFirst && std::string_view(error.what()) == "clEnqueueNDRangeKernel")
            throw Refused(error);
        throw;
    }
    // Unflushed dispatches can be merged into one job under the driver's watchdog.
    work.queue.flush();
    if (work.onSent)
        work.onSent(events);
    // Where reading the tally waits for the dispatch, the driver had that long before.
    const auto flushed = m_habits.locksQueueWhileWaiting ? now : Clock::now();
    m_inFlight.push_back(
        {events, *answer.ticket, expected, m_pace.slice, {.sent = now, .stillRunning = now, .flushed = flushed}});
    if (!m_habits.compilesOnFirstDispatch)
        noteStarted(work);
    return std::nullopt;
}

std::optional<Instant> Dispatcher::trySettle(const Work& work)
{
    auto& flight = m_inFlight.front();
    const auto began = std::max(flight.sighting.sent, m_lastEnd);
    const auto shortest = std::min(std::ranges::min(m_recentTimes), flight.expected);
    const bool canSendMore = hasRoom() && !work.cutter.isSent() && work.cutter.peek();
    const bool isBrief = std::ranges::max(m_recentTimes) < worthSpinning && flight.expected < worthSpinning;

    // With another dispatch to carry on with, the device loses nothing if we are a little late.
    const bool hasBacklog = m_inFlight.size() > 1;
    const auto firstLook = began + scaled(shortest, m_timer.usesHostClock() ? 0.5 : hasBacklog ? usualScatter : 1);

    auto now = Clock::now();
    if (m_hasSettled && isBrief && !canSendMore) {
        flight.events.last.wait();
        flight.sighting.stillRunning = now = Clock::now();
    } else if (now < firstLook) {
        return firstLook;
    }

    if (statusOf(flight.events.last) != CL_COMPLETE) {
        flight.sighting.stillRunning = now;
        if (!m_hasStarted && statusOf(flight.events.first) <= CL_RUNNING)
            noteStarted(work);
        const auto patience = std::max(hasBacklog ? shortest / 2 : 0ns, (now - began) / (isOneAtATime() ? 64 : 12));
        return now + std::clamp<Duration>(patience, 20us, 5ms);
    }
    statusOf(flight.events.kernel);
    noteStarted(work);

    flight.sighting.finished = now = Clock::now();
    const auto placed = m_timer.place(flight.sighting, profileOfAll(flight.events));
    const auto span = m_throttle.lessTimeStopped(placed, m_timer.usesHostClock());
    const bool isWaitTelling = m_hasSettled || work.isWarm;
    const auto record =
        m_throttle.settle(now, flight.ticket,
                          {.usage = Usage::throughout(span),
                           .piece = work.cutter.piece(),
                           .heldUp = isWaitTelling ? m_timer.lastWait() : 0ns,
                           .delay = isWaitTelling ? std::optional(delayOf(work, flight, span)) : std::nullopt});
    m_inFlight.pop_front();

    if (!std::exchange(m_hasSettled, true))
        m_recentTimes.fill(span.length());
    std::ranges::rotate(m_recentTimes, m_recentTimes.begin() + 1);
    m_recentTimes.back() = span.length();
    m_lastEnd = span.end;
    work.cutter.learn(span.length());
    work.onDispatch(record);
    return std::nullopt;
}

cl_int Dispatcher::statusOf(const cl::Event& event) const
{
    const auto status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (status >= 0)
        return status;
    // On a CPU, a kernel that goes astray crashes. One whose event fails could not be compiled or loaded.
    const auto& first = m_inFlight.front().events.first;
    if (!m_hasSettled && m_habits.compilesOnFirstDispatch && first.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() < 0)
        throw Refused(cl::Error(status, "its first dispatch"));
    throw cl::Error(status, "a dispatch");
}

Ledger::Delay Dispatcher::delayOf(const Work& work, const Flight& flight, Span span) const
{
    const Span before{span.start - (m_timer.lastWait() - m_timer.lastHandover()), span.start};
    // What follows the kernel can be held up too. With another dispatch in flight, that one's wait shows it.
    const Span after{span.end, m_inFlight.size() == 1 ? flight.sighting.stillRunning : span.end};
    const auto overrun = span.length() - scaled(std::max(flight.expected, flight.slice), usualScatter);
    return {before.length() > after.length() ? before : after, overrun, work.cutter.boundsItsTime()};
}

bool Dispatcher::hasRoom() const
{
    return m_inFlight.size() < (isOneAtATime() ? 1 : mostInFlight);
}

void Dispatcher::noteStarted(const Work& work)
{
    if (!std::exchange(m_hasStarted, true))
        work.onStarted();
}

} // namespace leash
