#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace leash::layer {

/// Threads that get things ready before the program needs them. Nobody waits for a task's turn: whoever needs its
/// result first does the work themselves.
///
/// A task must not use the driver's compiler, which a program that exits would tear down under it.
class BackgroundPool {
public:
    /// The task is dropped if its owner has gone by then, and its faults are left for whoever needs the result.
    template <class Owner, class Task>
    void post(const std::shared_ptr<Owner>& owner, Task task)
    {
        add([weak = std::weak_ptr(owner), task] {
            if (const auto alive = weak.lock())
                task(*alive);
        });
    }

private:
    void add(std::function<void()> task);
    [[noreturn]] void serve();

    std::mutex m_mutex;
    std::condition_variable m_added;
    std::deque<std::function<void()>> m_tasks;
    std::size_t m_threads = 0;
    std::size_t m_idle = 0;
};

} // namespace leash::layer
