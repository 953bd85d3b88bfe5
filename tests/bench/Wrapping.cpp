#include "core/base/Text.h"
#include "tests/bench/Bench.h"

#include <fmt/format.h>

#include <cmath>
#include <unistd.h>

namespace leash::bench {
namespace {

struct Timing {
    Duration launches; // as the program itself times them
    Duration whole;    // from before it is started until it has gone
    std::string result;
};

Command commandFor(const Words& workload, const std::optional<Words>& leash)
{
    const auto program = Sandbox::program().replace_filename("gpuleash-workloads");
    if (!leash)
        return {program, workload};
    return {Sandbox::program(), Words{"run", "--quiet"} + *leash + Words{"--", program} + workload};
}

Timing timeOnce(const Words& workload, const std::optional<Words>& leash)
{
    auto command = commandFor(workload, leash);
    const auto streams = std::array{memoryFile(), memoryFile()};
    command.descriptors = {{STDOUT_FILENO, streams[0].number()}, {STDERR_FILENO, streams[1].number()}};
    const auto start = Clock::now();
    const auto ending = Process(command).wait();
    const auto whole = Clock::now() - start;
    const auto contents = [&](std::size_t stream) {
        lseek(streams.at(stream).number(), 0, SEEK_SET);
        return streams.at(stream).readRest().value_or("");
    };
    if (!ending.succeeded())
        throw std::runtime_error(contents(1));
    return {fromSeconds(std::stod(contents(1))), whole, contents(0)};
}

/// The medians of runs that take turns, after one of each that warms the caches.
std::pair<Timing, Timing> compare(const Words& workload, const Words& options, unsigned runs)
{
    std::array<Timing, 2> medians;
    std::array<std::vector<Duration>, 2> launches;
    std::array<std::vector<Duration>, 2> wholes;
    for (unsigned run = 0; run < 2 * (runs + 1); ++run) {
        medians.at(run % 2) = timeOnce(workload, run % 2 ? std::optional(options) : std::nullopt);
        if (run < 2)
            continue;
        launches.at(run % 2).push_back(medians.at(run % 2).launches);
        wholes.at(run % 2).push_back(medians.at(run % 2).whole);
        medians.at(run % 2).launches = quantileOf(launches.at(run % 2), 0.5);
        medians.at(run % 2).whole = quantileOf(wholes.at(run % 2), 0.5);
    }
    return {medians[0], medians[1]};
}

} // namespace

void measureWrapping(unsigned runs)
{
    const Words tiny{"tiny", "256", "0", "100000"};
    const Words chain{"chain", "1048576", "400000", "1"};
    const auto perRound = timeOnce({"chain", "1048576", "2000", "20"}, std::nullopt).launches / 40000.0;
    const Words reads{"reads", "1048576", std::to_string(std::lround(200us / perRound)), "5000"};

    fmt::print("\nUnder `run`, median of {}{:>19} {:>9} {:>6}\n", runs, "native", "wrapped", "ratio");
    const Words tinyReads{"reads", "256", "1", "20000"};
    for (const auto& [workload, options] :
         {std::pair{tiny, Words{}}, {tiny, {"--cap", "90"}}, {tinyReads, {}}, {reads, {}}, {chain, {}}}) {
        const auto [native, wrapped] = compare(workload, options, runs);
        fmt::print("{:32} {:8.4f}s {:8.4f}s {:6.3f} {}\n", fmt::format("{}", fmt::join(workload + options, " ")),
                   toSeconds(native.launches), toSeconds(wrapped.launches),
                   toSeconds(wrapped.launches) / toSeconds(native.launches),
                   native.result == wrapped.result ? "identical" : "DIFFERENT");
    }
    const auto [native, wrapped] = compare({"chain", "1048576", "1000", "1"}, {}, 3 * runs);
    fmt::print("{:32} {:8.4f}s {:8.4f}s, {:.1f} ms more\n", "a whole program of one launch", toSeconds(native.whole),
               toSeconds(wrapped.whole), toMilliseconds(wrapped.whole - native.whole));
}

} // namespace leash::bench
