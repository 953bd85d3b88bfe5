#include "tests/bench/Chains.h"

#include "core/jobs/queue/Jobs.h"

namespace leash::bench {
namespace {

constexpr int chainLaunches = 1000;

} // namespace

Chains::Chains(Bench& bench)
    : m_bench(bench)
    , m_uncutLaunch(bench.run("sine-chain", {"--protection", "whole", "--force", "--set", "launches=3"})
                        .at("dispatching_s")
                        .get<Duration>()
                    / 3)
{
}

void Chains::start(const Words& options) const
{
    m_bench.start("sine-chain", Words{"--set", fmt::format("launches={}", chainLaunches)} + options);
}

double Chains::speedDuring(const std::function<void()>& meanwhile) const
{
    const auto start = Clock::now();
    const auto before = workDone();
    meanwhile();
    return toSeconds(workDone() - before) / toSeconds(Clock::now() - start);
}

Duration Chains::workDone() const
{
    double progress = 0;
    for (const auto& job : Jobs(m_bench.board()).list())
        progress += job.progress();
    return scaled(m_uncutLaunch, progress * chainLaunches);
}

} // namespace leash::bench
