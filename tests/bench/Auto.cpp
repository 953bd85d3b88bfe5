#include "tests/bench/Chains.h"
#include "tests/bench/Neighbour.h"

#include <thread>

namespace leash::bench {
namespace {

/// Watches sine chains under `auto`, with the neighbour in this process.
class AutoTrial {
public:
    AutoTrial(Bench& bench, const Chains& chains)
        : m_bench(bench)
        , m_chains(chains)
        , m_neighbour(bench.device())
        , m_aloneP99(frameQuantile(m_neighbour.draw(300), 0.99))
    {
        fmt::print("\nThe sine chain under auto. Alone, the neighbour's frame p99 is {:.2f} ms.\n{:34} {:>7} {:>9} "
                   "{:>9} {:>9}  cap\n",
                   toMilliseconds(m_aloneP99), "", "speed", "p50/alone", "p99/alone", "yielding");
    }

    void alone(std::string_view label)
    {
        observe(label, [] { return std::this_thread::sleep_for(2s), std::vector<Span>{}; });
    }

    void besideIdleDesktop(std::string_view label, std::size_t frames)
    {
        observe(label, [&] { return m_neighbour.idle(frames), std::vector<Span>{}; });
    }

    void besideNeighbour(std::string_view label, std::size_t frames)
    {
        const auto backingOff = timeUntil(true, [&] { m_neighbour.draw(1); });
        std::this_thread::sleep_for(10ms);
        observe(label, [&] { return m_neighbour.draw(frames); });
        const auto recovering = timeUntil(false, [&] { m_neighbour.idle(2); });
        fmt::print("    backed off in {}, recovered in {}\n", formatDuration(backingOff), formatDuration(recovering));
    }

private:
    CapInForce inForce() { return m_bench.board().ledgerOf(m_bench.device().key()).capInForce(Clock::now(), true); }

    /// Repeats `frame` 60 times a second until the jobs yield, or no longer do.
    Duration timeUntil(bool yields, const std::function<void()>& frame)
    {
        const auto start = Clock::now();
        for (auto due = start; due < start + 5s; std::this_thread::sleep_until(due += 16667us)) {
            frame();
            if ((inForce().reason == CapReason::Others) == yields)
                break;
        }
        return Clock::now() - start;
    }

    void observe(std::string_view label, const std::function<std::vector<Span>()>& meanwhile)
    {
        std::vector<double> caps;
        double yielding = 0;
        std::jthread watcher([&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) {
                caps.push_back(inForce().cap.percent());
                yielding += inForce().reason == CapReason::Others ? 1 : 0;
            }
        });
        std::vector<Span> frames;
        const double speed = m_chains.speedDuring([&] { frames = meanwhile(); });
        watcher = {};

        const auto ratio = [&](double fraction) {
            return frames.empty()
                ? "-"
                : fmt::format("{:.2f}", toSeconds(frameQuantile(frames, fraction)) / toSeconds(m_aloneP99));
        };
        fmt::print("{:34} {:7.2f} {:>9} {:>9} {:7.0f} %  {:g} to {:g}\n", label, speed, ratio(0.5), ratio(0.99),
                   100 * yielding / static_cast<double>(caps.size()), quantileOf(caps, 0.1), quantileOf(caps, 0.9));
        std::fflush(stdout);
    }

    Bench& m_bench;
    const Chains& m_chains;
    Neighbour m_neighbour;
    Duration m_aloneP99;
};

} // namespace

void measureAuto(Bench& bench)
{
    const Chains chains(bench);
    AutoTrial trial(bench, chains);
    bench.board().setCap(std::nullopt, Cap::automatic());
    chains.start();
    trial.alone("alone");
    trial.besideIdleDesktop("beside an idle desktop", 240);
    trial.besideNeighbour("beside the neighbour", 600);

    chains.start();
    trial.alone("two jobs");
    trial.besideNeighbour("two jobs beside the neighbour", 300);
    Bench::stopAll();

    bench.board().setCap(std::nullopt, Cap::off());
    chains.start({"--cap", "auto"});
    trial.besideNeighbour("--cap auto beside the neighbour", 300);
    Bench::stopAll();

    chains.start({"--cap", "auto", "--protection", "range", "--set", "rounds=4000", "--set", "launches=100000"});
    trial.alone("cut by range");
    trial.besideNeighbour("cut by range, beside the neighbour", 300);
    Bench::stopAll();

    chains.start(
        {"--cap", "auto", "--protection", "whole", "--force", "--set", "rounds=40000", "--set", "launches=10000"});
    trial.besideIdleDesktop("uncut, beside an idle desktop", 240);
    trial.besideNeighbour("uncut, beside the neighbour", 300);
    // Long enough for spot checks that were doubted to be believed again.
    trial.besideIdleDesktop("uncut, 25 s of an idle desktop", 1500);
    trial.besideNeighbour("uncut, beside the neighbour again", 300);
    Bench::stopAll();
}

} // namespace leash::bench
