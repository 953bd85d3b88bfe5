#include "core/jobs/queue/QueueMover.h"

#include "core/jobs/queue/Jobs.h"

#include <condition_variable>

namespace leash {
namespace {

void moveQueueWhileIdle(const std::stop_token& stop, JobId job)
try {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    const auto sleep = [&] { return !sleeper.wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); }); };
    // Most jobs are over by then.
    if (!sleep())
        return;
    Board board;
    Jobs jobs(board);
    if (jobs.view(job).record.request.program.empty())
        return;
    while (sleep()) {
        if (jobs.spool().hasAny(Stage::Queued) && jobs.view(job).isIdle)
            jobs.advance();
    }
} catch (const std::exception& error) {
    // Whoever looks at the jobs next moves the queue on instead.
    fmt::print(stderr, "gpuleash: {}\n", error.what());
}

} // namespace

QueueMover::QueueMover(JobId job)
    : m_thread(moveQueueWhileIdle, job)
{
}

} // namespace leash
