#pragma once

#include "core/cap/board/Throttle.h"
#include "core/cutting/driver/OpenCl.h"

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <thread>

namespace leash::layer {

/// Launches that the program has enqueued and that we hold back, with a thread that sees when each could start. It
/// polls, since some drivers take many milliseconds to deliver a callback.
class HeldLaunches {
public:
    struct Waiter;

    /// Called once a waiter is ready, and again at the time that it returns, until it returns none.
    using Start = std::function<std::optional<Instant>(Waiter&)>;

    struct Waiter {
        cl_command_queue queue = nullptr;
        cl::Event ready; // if there is none, it is ready now
        Start start;
        cl_int status = CL_QUEUED; // of `ready`; negative if what the launch waited for has failed
        bool isStatusOurs = false; // the driver would not say, so the program has seen nothing fail
        std::optional<Instant> due = Instant{};
    };

    /// `chore` is done on the same thread, and returns when it is next due.
    HeldLaunches(const Throttle& throttle, std::function<Instant()> chore);

    void add(cl_command_queue queue, bool isInOrder, cl::Event ready, Start start);
    void remove(const Waiter& waiter);
    bool holdsAny(cl_command_queue queue);
    bool holdsAny() const { return m_count > 0; }

    /// Keeps a program from running too far ahead. A stream of launches that may be short is held until the queue is
    /// clear, which lets them be measured and then go straight to the driver.
    void awaitRoom(cl_command_queue queue, bool mayBeShort);

    void awaitClear(cl_command_queue queue);

    /// Has the chore done now.
    void wake();

private:
    struct Line {
        bool isInOrder = true;
        std::list<std::shared_ptr<Waiter>> waiters;
    };

    void awaitUnlessStalled(std::unique_lock<std::mutex>& lock, const std::function<bool()>& condition);
    void watch();
    Instant attend(Waiter& waiter, Instant lastChange);
    void noteChange();

    const Throttle& m_throttle;
    std::function<Instant()> m_chore;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::map<cl_command_queue, Line> m_lines;
    std::atomic<std::size_t> m_count = 0;
    std::uint64_t m_changes = 0;
    Instant m_lastChange;
    Instant m_lastProgress;
    Instant m_choreDue;
    std::thread m_thread;
};

} // namespace leash::layer
