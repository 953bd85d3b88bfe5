#include "core/programs/opencl/BackgroundPool.h"

#include "core/programs/guest/Isolation.h"
#include "core/programs/opencl/Driver.h"
#include "core/programs/opencl/Exit.h"

#include <algorithm>
#include <sys/prctl.h>
#include <thread>

namespace leash::layer {

void BackgroundPool::add(std::function<void()> task)
{
    static const std::size_t mostThreads = std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U);
    const std::scoped_lock lock(m_mutex);
    m_tasks.push_back(std::move(task));
    if (m_tasks.size() > m_idle && m_threads < mostThreads) {
        withSignalsBlocked([&] { std::thread([this] { serve(); }).detach(); });
        ++m_threads;
        prepareForExit();
    }
    m_added.notify_one();
}

void BackgroundPool::serve()
{
    prctl(PR_SET_NAME, "background");
    adoptThisThread();
    for (;;) {
        std::unique_lock lock(m_mutex);
        ++m_idle;
        m_added.wait(lock, [&] { return !m_tasks.empty(); });
        --m_idle;
        const auto task = std::move(m_tasks.front());
        m_tasks.pop_front();
        lock.unlock();
        try {
            task();
        } catch (const std::exception&) {
            continue;
        }
    }
}

} // namespace leash::layer
