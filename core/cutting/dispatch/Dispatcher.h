#pragma once

#include "core/base/DriverHabits.h"
#include "core/cap/board/Throttle.h"
#include "core/cap/ledger/DispatchTimer.h"
#include "core/cutting/dispatch/Cutter.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

namespace leash {

std::optional<DispatchTimer::Profile> profileOf(const cl::Event& event);

/// The thread that sends one job's dispatches to one device: each when the cap allows, at most two in flight, and
/// sleeping rather than spinning while they run.
class Dispatcher {
public:
    /// A run of launches. Its functions are called on the Dispatcher's thread.
    struct Work {
        cl::CommandQueue queue; // in order, with profiling
        Cutter& cutter;
        std::function<bool()> nextLaunch;      // sets the kernel's arguments, or says that there are no more
        std::function<void()> onFirstDispatch; // just before it is sent
        std::function<void()> onStarted;       // the driver has finished compiling and the first dispatch is under way
        std::function<void(const DispatchRecord&)> onDispatch;
        std::optional<Duration> longestDispatch; // one that is expected to last longer is not sent
        std::function<std::optional<Instant>()> deadline;
        std::function<void(const Cutter::Events&)> onSent; // optional
        bool isWarm = false; // the cutter has run before, so its first dispatch waits for no compiler or buffer
    };

    enum class Stop { Finished, Cancelled, TimedOut, TooLong };

    /// The driver would not take the first dispatch, so nothing has run.
    struct Refused : cl::Error {
        explicit Refused(const cl::Error& error)
            : cl::Error(error)
        {
        }
    };

    Dispatcher(Throttle& throttle, DriverHabits habits);

    /// The future passes on what the driver or `work` throws.
    std::future<Stop> submit(Work work);

    /// Has the Dispatcher's thread do `task`, which may call run().
    void post(std::function<void()> task);
    Stop run(const Work& work);

    /// Whether the driver's profiling times have been found to be nonsense. Not while work is under way.
    bool usesHostClock() const { return m_timer.usesHostClock(); }

private:
    struct Flight {
        Cutter::Events events;
        Throttle::Ticket ticket;
        Duration expected{};
        Duration slice{};
        DispatchTimer::Sighting sighting;
    };

    void serve(const std::stop_token& stop);
    std::optional<Stop> reasonToStop(const Work& work) const;

    /// Sends a dispatch if it may; otherwise says when to try again.
    std::optional<Instant> trySend(const Work& work, Duration expected);

    /// Settles the oldest dispatch if it has ended; otherwise says when to look again.
    std::optional<Instant> trySettle(const Work& work);
    void noteStarted(const Work& work);
    cl_int statusOf(const cl::Event& event) const;
    Ledger::Delay delayOf(const Work& work, const Flight& flight, Span span) const;
    bool isOneAtATime() const { return m_timer.usesHostClock() || m_pace.isOneAtATime; }
    bool hasRoom() const;

    Throttle& m_throttle;
    DriverHabits m_habits;
    DispatchTimer m_timer;
    Ledger::Pace m_pace;

    std::deque<Flight> m_inFlight;
    std::array<Duration, 4> m_recentTimes{};
    Instant m_lastEnd;
    bool m_hasStarted = false;
    bool m_hasSettled = false;

    std::mutex m_mutex;
    std::condition_variable_any m_submitted;
    std::deque<std::function<void()>> m_waiting;
    std::jthread m_thread;
};

} // namespace leash
