#include "tests/bench/Load.h"

#include <fmt/format.h>

#include <deque>
#include <thread>

namespace leash::bench {
namespace {

/// Of the latest jobs together, by their own reports.
double reportedShare(std::size_t jobs)
{
    const auto listing = Sandbox::gpuleash({"jobs", "--all", "--json"}).json().at("jobs");
    double busy = 0;
    double longest = 0;
    for (std::size_t counted = 0; const auto& job : listing) {
        if (!job.at("inside").is_null() || counted++ >= jobs)
            continue;
        const double elapsed = job.at("report").at("dispatching_s");
        busy += elapsed * job.at("report").at("share_percent").get<double>();
        longest = std::max(longest, elapsed);
    }
    return busy / longest;
}

void showWrappedShare(Bench& bench, const std::string& label, const Words& leash, const std::vector<Words>& patterns)
{
    std::deque<Load> loads;
    for (const auto& pattern : patterns)
        loads.emplace_back(leash, pattern);
    std::this_thread::sleep_for(200ms);
    const double own = bench.loadOver(2s);
    Bench::stopAll();
    fmt::print("{:46} {:8.1f} {:8.1f}\n", label, own, reportedShare(patterns.size()));
}

Words runUnder(int percent)
{
    return {"run", "--quiet", "--cap", std::to_string(percent), "--"};
}

} // namespace

void measureWrappedShares(Bench& bench)
{
    const auto tiny = Load::tinyLaunches();
    const auto brief = Load::launchesOf(200us);
    const auto jump = Load::launchesOf(1ms) + Words{"costs=jump"};
    const auto reads = brief + Words{"wait=read"};
    const auto chain = Load::launchesOf(20ms) + Words{"wait=finish"};

    fmt::print("\n{:44} {:>10} {:>8}\n", "Share under `run`, in percent", "the card's", "reported");
    for (const int cap : {10, 25, 50}) {
        const auto label = [&](std::string_view what) { return fmt::format("cap {}: {}", cap, what); };
        showWrappedShare(bench, label("a cost that jumps, each waited for"), runUnder(cap),
                         {jump + Words{"wait=finish"}});
        showWrappedShare(bench, label("two queues"), runUnder(cap), {brief + Words{"queues=2"}});
        showWrappedShare(bench, label("nested"), runUnder(cap) + Words{Sandbox::program()} + runUnder(100), {reads});
        bench.board().setCap(std::nullopt, Cap::nearest(cap));
        showWrappedShare(bench, label("tiny, read and long, at once"), runUnder(100), {tiny, reads, chain});
        bench.board().setCap(std::nullopt, Cap::off());
    }
    showWrappedShare(bench, "cap 25: a cost that jumps, in a stream", runUnder(25), {jump + Words{"period=5000"}});
    showWrappedShare(bench, "cap 25: one in 50 is costly", runUnder(25), {jump + Words{"costs=turns", "wait=finish"}});
    showWrappedShare(bench, "cap 25: tiny", runUnder(25), {tiny});
    for (const std::string wait : {"wait=finish", "wait=event", "wait=read"})
        showWrappedShare(bench, "cap 10: tiny, " + wait, runUnder(10), {tiny + Words{wait}});
}

} // namespace leash::bench
