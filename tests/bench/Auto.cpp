#include "tests/bench/Chains.h"
#include "tests/bench/Load.h"
#include "tests/bench/Neighbour.h"

#include <iostream>
#include <thread>

namespace leash::bench {
namespace {

constexpr Duration drawingTime = 5s;

/// Returns how fast the work went during the function, as a part of its speed natively and alone.
using Speedometer = std::function<double(const std::function<void()>&)>;

/// Watches work under `auto`, with the neighbour in this process.
class AutoTrial {
public:
    /// The device must be idle.
    AutoTrial(Bench& bench, const std::vector<Scene>& scenes)
        : m_bench(bench)
    {
        fmt::print("\n{:50} {:>6} {:>9} {:>9} {:>9}  cap\n", "Under auto", "speed", "p99, ms", "÷ alone", "yielding");
        for (const auto& scene : scenes) {
            const auto frames = m_neighbour.drawAlone(scene, drawingTime * 30 / int(scene.hertz));
            m_aloneP99[scene.name] = quantileOf(frames, 0.99);
            fmt::print("{:57} {:9.2f}   (p50 {:.2f})\n", "nothing beside " + scene.name,
                       toMilliseconds(m_aloneP99[scene.name]), toMilliseconds(quantileOf(frames, 0.5)));
        }
    }

    void besideIdleDesktop(const std::string& work, const Speedometer& speed)
    {
        observe(work, speed, Scene::idleDesktop(), 2s);
    }

    void beside(const Scene& scene, const std::string& work, const Speedometer& speed)
    {
        const auto backingOff = timeUntil(true, scene);
        m_neighbour.draw(scene, 100ms);
        observe(work, speed, scene, drawingTime * 60 / int(scene.hertz));
        if (scene.name == Scene::game().name)
            fmt::print("    backed off in {}, recovered in {}\n", formatDuration(backingOff),
                       formatDuration(timeUntil(false, Scene::idleDesktop())));
    }

private:
    CapInForce inForce() { return m_bench.board().ledgerOf(m_bench.device().key()).capInForce(Clock::now(), true); }

    /// Draws until the jobs yield, or no longer do.
    Duration timeUntil(bool yields, const Scene& scene)
    {
        const auto start = Clock::now();
        while (Clock::now() < start + 5s && (inForce().reason == CapReason::Others) != yields)
            m_neighbour.draw(scene, 1ms);
        return Clock::now() - start;
    }

    void observe(const std::string& work, const Speedometer& speedDuring, const Scene& scene, Duration duration)
    {
        std::vector<double> caps;
        double yielding = 0;
        std::jthread watcher([&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) {
                caps.push_back(inForce().cap.percent());
                yielding += inForce().reason == CapReason::Others ? 1 : 0;
            }
        });
        std::vector<Duration> frames;
        const double speed = speedDuring([&] { frames = m_neighbour.draw(scene, duration); });
        watcher = {};

        const auto p99 = quantileOf(frames, 0.99);
        const auto alone = m_aloneP99.find(scene.name);
        fmt::print("{:50} {:6.2f} {:9.2f} {:>9} {:7.0f} %  {:g} to {:g}\n", work + " beside " + scene.name, speed,
                   toMilliseconds(p99),
                   alone == m_aloneP99.end() ? "-" : fmt::format("{:.2f}", toSeconds(p99) / toSeconds(alone->second)),
                   100 * yielding / static_cast<double>(caps.size()), quantileOf(caps, 0.1), quantileOf(caps, 0.9));
        std::fflush(stdout);
    }

    Bench& m_bench;
    Neighbour m_neighbour;
    std::map<std::string, Duration> m_aloneP99;
};

} // namespace

void measureAuto(Bench& bench)
{
    const Chains chains(bench);
    const Speedometer speed = std::bind_front(&Chains::speedDuring, &chains);
    AutoTrial trial(bench, {Scene::game()});
    bench.board().setCap(std::nullopt, Cap::automatic());
    for (const auto* work : {"a job", "two jobs"}) {
        chains.start();
        trial.besideIdleDesktop(work, speed);
        trial.beside(Scene::game(), work, speed);
    }
    Bench::stopAll();

    bench.board().setCap(std::nullopt, Cap::off());
    for (const auto& [protection, rounds, launches] :
         {std::array{"range", "4000", "100000"}, {"whole", "40000", "10000"}}) {
        chains.start({"--cap", "auto", "--force", "--protection", protection, "--set", fmt::format("rounds={}", rounds),
                      "--set", fmt::format("launches={}", launches)});
        trial.besideIdleDesktop(protection, speed);
        trial.beside(Scene::game(), protection, speed);
        Bench::stopAll();
    }
}

void measureWrappedAuto(Bench& bench)
{
    const auto games = Scene::games();
    AutoTrial trial(bench, games);
    const auto measure = [&](const std::string& work, const Words& pattern, std::size_t scenes) {
        const double nativeRate = Load::nativeRate(pattern);
        const Load load({"run", "--quiet", "--cap", "auto", "--"}, pattern);
        const Speedometer speed = [&](const auto& meanwhile) { return load.rateDuring(meanwhile) / nativeRate; };
        trial.besideIdleDesktop(work, speed);
        for (std::size_t scene = 0; scene < scenes; ++scene)
            trial.beside(games.at(scene), work, speed);
        Bench::stopAll();
    };
    measure("20 ms launches", Load::launchesOf(20ms) + Words{"wait=finish"}, games.size());
    measure("0.2 ms launches", Load::launchesOf(200us), games.size());
    measure("0.2 ms launches, read,", Load::launchesOf(200us) + Words{"wait=read"}, 2);
    measure("1 ms launches, unbounded,", Load::launchesOf(1ms) + Words{"bounded=no", "wait=finish"}, 1);
    measure("tiny launches", Load::tinyLaunches(), 1);
}

void drawOnRequest()
{
    Neighbour neighbour;
    const auto show = [](const std::vector<Duration>& frames) {
        fmt::print("frames: p50 {:.2f} ms, p99 {:.2f} ms\n", toMilliseconds(quantileOf(frames, 0.5)),
                   toMilliseconds(quantileOf(frames, 0.99)));
        std::fflush(stdout);
    };
    show(neighbour.drawAlone(Scene::game(), drawingTime / 2));
    for (std::string line; std::getline(std::cin, line);) {
        // `auto` has to notice it first.
        neighbour.draw(Scene::game(), 500ms);
        show(neighbour.draw(Scene::game(), drawingTime));
    }
}

void measureNeighbour(Bench& bench)
{
    const Chains chains(bench);
    Neighbour neighbour;
    const auto frameP99 = [&] { return quantileOf(neighbour.draw(Scene::game(), drawingTime), 0.99); };
    const auto alone = quantileOf(neighbour.drawAlone(Scene::game(), drawingTime), 0.99);
    fmt::print("\nA neighbour's frame time beside the sine chain: p99 over {}\n"
               "slice,cap,job's speed,frame ms,times alone\nalone,,0,{:.2f},1\n",
               formatDuration(drawingTime), toMilliseconds(alone));
    const auto show = [&](std::string_view series, const std::string& cap, const Words& options) {
        chains.start(Words{"--cap", cap} + options);
        // `auto` has to notice it first.
        neighbour.draw(Scene::game(), 250ms);
        Duration beside{};
        const double speed = chains.speedDuring([&] { beside = frameP99(); });
        fmt::print("{},{},{:.2f},{:.2f},{:.2f}\n", series, cap, speed, toMilliseconds(beside),
                   toSeconds(beside) / toSeconds(alone));
        std::fflush(stdout);
        Bench::stopAll();
    };
    for (const auto* cap : {"25", "50", "off"}) {
        // Progress moves a launch at a time, so those are a fifth as long as usual.
        show("uncut", cap, {"--protection", "whole", "--force", "--set", "rounds=80000", "--set", "launches=5000"});
        for (const auto* slice : {"2ms", "1ms", "500us"})
            show(slice, cap, {"--slice", slice});
    }
    show("auto", "auto", {});
}

} // namespace leash::bench
