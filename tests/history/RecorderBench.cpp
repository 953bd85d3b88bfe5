// gpuleash-history-bench: what a real recorder costs, for a job whose dispatches are made up here.

#include "core/base/Text.h"
#include "core/history/store/History.h"
#include "core/history/store/RecorderLink.h"
#include "core/jobs/queue/Jobs.h"
#include "tests/support/Sandbox.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>

namespace {

using namespace leash;

void measure(std::uint64_t dispatches, Duration period)
{
    const test::Sandbox sandbox;
    Board board;
    Jobs jobs(board);
    const auto tenure = jobs.begin({.program = {"made-up"}});
    const auto seat = tenure.claim.seat;
    const auto asked = Clock::now();
    const history::RecorderLink link(jobs.spool(), tenure.record.id, seat);
    const auto start = Clock::now();
    board.seat(seat).status.update(0, [device = board.addDevice("cpu")](JobStatus& status) { status.device = device; });

    DispatchRecord record{.job = tenure.record.id, .charged = period / 2};
    record.piece.kernel = "made_up";
    for (std::uint64_t i = 0; i < dispatches; ++i) {
        const Instant begun = start + period * static_cast<std::int64_t>(i);
        record.span = {begun, begun + period / 2};
        if (record.span.end > Clock::now())
            std::this_thread::sleep_until(record.span.end + 1ms);
        board.dispatches(seat).push(record);
    }
    jobs.finish(tenure.record, {ExitStatus::Done});
    const auto end = Clock::now();
    rusage used{};
    wait3(nullptr, 0, &used);
    const auto lag = Clock::now() - end;

    const auto seconds = [](timeval time) {
        return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    };
    const history::History history;
    const auto job = history.list().at(0);
    fmt::print("{} dispatches, one every {}: {} to start, {:.1f} % of a core, {} of memory, {} on disk, {} lost, "
               "complete {} after the job\n",
               formatCount(dispatches), formatDuration(period), formatDuration(start - asked),
               100 * (seconds(used.ru_utime) + seconds(used.ru_stime)) / toSeconds(end - start),
               formatBytes(used.ru_maxrss * 1024), formatBytes(history.size()), dispatches - job.dispatches,
               formatDuration(lag));
}

} // namespace

int main()
{
    // The recorder is an orphan, and what it has used is only told to whoever adopts it.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    measure(10'000, 2ms);
    measure(1'000'000, 10us);
    measure(10'000'000, 10us);
}
