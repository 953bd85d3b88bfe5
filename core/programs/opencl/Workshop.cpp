#include "core/programs/opencl/Workshop.h"

#include "core/programs/opencl/Driver.h"
#include "core/programs/opencl/Exit.h"
#include "core/programs/opencl/Guest.h"

#include <algorithm>
#include <sys/prctl.h>
#include <thread>

namespace leash::layer {

void Workshop::add(std::function<void()> errand)
{
    static const std::size_t mostThreads = std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U);
    const std::scoped_lock lock(m_mutex);
    m_errands.push_back(std::move(errand));
    if (m_errands.size() > m_idle && m_threads < mostThreads) {
        withSignalsBlocked([&] { std::thread([this] { serve(); }).detach(); });
        ++m_threads;
        prepareForExit();
    }
    m_added.notify_one();
}

void Workshop::serve()
{
    prctl(PR_SET_NAME, "workshop");
    adoptThisThread();
    for (;;) {
        std::unique_lock lock(m_mutex);
        ++m_idle;
        m_added.wait(lock, [&] { return !m_errands.empty(); });
        --m_idle;
        const auto errand = std::move(m_errands.front());
        m_errands.pop_front();
        lock.unlock();
        try {
            errand();
        } catch (const std::exception&) {
            continue;
        }
    }
}

} // namespace leash::layer
