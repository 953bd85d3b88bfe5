#include "core/base/Folders.h"
#include "core/base/Process.h"
#include "core/base/Text.h"
#include "core/jobs/queue/Jobs.h"
#include "tests/bench/Bench.h"

#include <thread>
#include <unistd.h>

namespace leash::bench {
namespace {

constexpr Duration gaugeLag = 1200ms; // a card's own figure is an average over up to a second
constexpr Duration sampling = 3s;

double percentOf(const std::vector<DispatchRecord>& records, Span window, std::optional<JobId> job = std::nullopt)
{
    Duration busy{};
    for (const auto& record : records)
        busy += job.value_or(record.job) == record.job ? chargeWithin(record, window) : 0ns;
    return 100 * toSeconds(busy) / toSeconds(window.length());
}

/// How long after `change` the dispatches come at the pace of the new cap for good. Lowering a cap has taken hold
/// when the last dispatch that came too early has ended, and raising one when the last pause that was too long has.
Duration timeToHold(const std::vector<DispatchRecord>& records, Instant change, Cap from, Cap to)
{
    auto holds = change;
    for (std::size_t i = 1; i < records.size(); ++i) {
        const auto& before = records[i - 1].span;
        const auto& span = records[i].span;
        const double pace = toSeconds(before.length()) / toSeconds(span.start - before.start);
        if (to < from ? pace > 1.5 * to.fraction() : pace < to.fraction() / 1.5)
            holds = std::max(holds, to < from ? span.end : span.start);
    }
    return holds - change;
}

Duration cpuTimeOf(int pid)
{
    return Duration(1s) / sysconf(_SC_CLK_TCK) * static_cast<std::int64_t>(ProcessStatus::of(pid).value().ticks);
}

/// A recorder is nobody's child. Its arguments start with its job's id.
int recorderOf(const std::string& job)
{
    const auto start = folders::helper("gpuleash-recorder").string() + '\0' + job + '\0';
    for (const auto& process : fs::directory_iterator("/proc")) {
        if (tryReadFile(process.path() / "cmdline").value_or("").starts_with(start))
            return std::stoi(process.path().filename());
    }
    throw std::runtime_error("the job has no recorder");
}

/// Prints the card's own figure and ours over a few seconds, and each job's if there are several.
void showShare(Bench& bench, std::string_view label, const std::vector<std::string>& ids)
{
    std::this_thread::sleep_for(gaugeLag);
    DispatchFeed feed(bench.board());
    const Span window{Clock::now(), Clock::now() + sampling};
    const double own = bench.loadOver(sampling);
    std::this_thread::sleep_for(50ms);
    const auto records = feed.read();
    fmt::print("{:34} {:8.1f} {:8.1f}", label, own, percentOf(records, window));
    for (const auto& id : ids.size() > 1 ? ids : std::vector<std::string>{})
        fmt::print(" {:6.1f}", percentOf(records, window, JobId{std::stoull(id)}));
    fmt::print("\n");
    std::fflush(stdout);
}

} // namespace

void measureCaps(Bench& bench)
{
    fmt::print("\nShare of the sine chain, in percent, over {}\n{:34} {:>8} {:>8}  each job\n",
               formatDuration(sampling), "", "device", "ours");

    std::vector ids{bench.startLongChain()};
    for (const int cap : {5, 25, 50, 75, 90}) {
        bench.board().setCap(std::nullopt, Cap::nearest(cap));
        showShare(bench, fmt::format("cap {}", cap), ids);
    }
    ids.push_back(
        bench.startLongChain({"--slice", fmt::format("{}ms", toMilliseconds(bench.device().defaultSlice()) * 2)}));
    for (const int cap : {25, 50, 90}) {
        bench.board().setCap(std::nullopt, Cap::nearest(cap));
        showShare(bench, fmt::format("cap {}, two jobs of unequal slice", cap), ids);
    }
    Bench::stopAll();
    bench.board().setCap(std::nullopt, Cap::off());
}

void measureCapChanges(Bench& bench)
{
    fmt::print("\nFrom starting `gpuleash cap` until the new cap holds: worst of 3\n");
    bench.startLongChain();
    for (const auto& [from, to] :
         std::initializer_list<std::pair<int, int>>{{1, 90}, {5, 50}, {25, 100}, {100, 25}, {90, 5}, {50, 1}}) {
        Duration worst{};
        for (int run = 0; run < 3; ++run) {
            bench.board().setCap(std::nullopt, Cap::nearest(from));
            std::this_thread::sleep_for(250ms + run * 70ms);
            DispatchFeed feed(bench.board());
            const auto change = Clock::now();
            Sandbox::gpuleash({"cap", std::to_string(to)});
            std::this_thread::sleep_for(400ms);
            worst = std::max(worst, timeToHold(feed.read(), change, Cap::nearest(from), Cap::nearest(to)));
        }
        fmt::print("{:3} to {:3}: {:6.1f} ms\n", from, to, toMilliseconds(worst));
    }
    Bench::stopAll();
    bench.board().setCap(std::nullopt, Cap::off());
}

void measureHostCpu(Bench& bench)
{
    fmt::print("\nHost CPU of a running job's runner, supervisor and recorder, in percent of a core, over {}\n",
               formatDuration(sampling));
    const auto job = bench.startLongChain();
    const int runner = Sandbox::describe(job).at("pid");
    const int supervisor = ProcessStatus::of(runner).value().parent;
    const int recorder = recorderOf(job);
    const auto used = [&] { return cpuTimeOf(runner) + cpuTimeOf(supervisor) + cpuTimeOf(recorder); };
    for (const int cap : {100, 90, 25}) {
        bench.board().setCap(std::nullopt, Cap::nearest(cap));
        const auto before = used();
        std::this_thread::sleep_for(sampling);
        fmt::print("cap {:3}: {:5.1f}\n", cap, 100 * toSeconds(used() - before) / toSeconds(sampling));
    }
    Bench::stopAll();
    bench.board().setCap(std::nullopt, Cap::off());
}

void measureCancelling(Bench& bench)
{
    const Jobs jobs(bench.board());
    Duration toIdle{};
    Duration toEnd{};
    for (int run = 0; run < 3; ++run) {
        const auto id = bench.start("endless");
        DispatchFeed feed(bench.board());
        const auto start = Clock::now();
        Sandbox::gpuleash({"cancel", id});
        while (jobs.view(JobId{std::stoull(id)}).stage != Stage::Ended)
            std::this_thread::sleep_for(500us);
        toEnd = std::max(toEnd, Clock::now() - start);
        toIdle = std::max(toIdle, feed.read().back().span.end - start);
    }
    fmt::print("\nFrom starting `gpuleash cancel` on an endless loop, worst of 3: device idle {:.1f} ms, job ended "
               "{:.1f} ms\n",
               toMilliseconds(toIdle), toMilliseconds(toEnd));
}

} // namespace leash::bench
