#include "tests/bench/Bench.h"

#include <fmt/format.h>

#include <numeric>
#include <thread>

namespace leash::bench {
namespace {

using Gauge = std::function<std::optional<double>(const Reading&)>;

std::vector<double> watch(Bench& bench, const Gauge& gauge, Duration duration)
{
    std::vector<double> values;
    for (const auto end = Clock::now() + duration; Clock::now() < end; std::this_thread::sleep_for(200ms))
        values.push_back(gauge(bench.read()).value_or(0));
    return values;
}

void hold(Bench& bench, const char* option, double ceiling, const Gauge& gauge, Duration settling)
{
    Sandbox::gpuleash({"cap", option, fmt::format("{}", ceiling)});
    std::this_thread::sleep_for(settling);
    const auto values = watch(bench, gauge, 4s);
    fmt::print("{} {}: from {:.1f} to {:.1f}, mean {:.1f}, in the 4 s after the first {}; cap {}\n", option, ceiling,
               std::ranges::min(values), std::ranges::max(values),
               std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()),
               formatDuration(settling), bench.board().ledgerOf(bench.device().key()).capInForce(Clock::now()).text());
    std::fflush(stdout);
}

} // namespace

void measureCeilings(Bench& bench)
{
    std::this_thread::sleep_for(2s);
    const auto idle = bench.read();
    if (!idle.powerW || !idle.temperatureC())
        throw std::runtime_error("the device does not report its power and temperature");
    bench.startLongChain();
    std::this_thread::sleep_for(4s);
    const auto full = bench.read();
    fmt::print("\nCeilings. The device has {:.0f} W and {:.0f} °C when idle, {:.0f} W and {:.0f} °C with the cap off\n",
               *idle.powerW, *idle.temperatureC(), full.powerW.value(), full.temperatureC().value());

    for (const double part : {0.3, 0.7})
        hold(bench, "--max-power", std::round(std::lerp(*idle.powerW, *full.powerW, part)), &Reading::powerW, 6s);
    Sandbox::gpuleash({"cap", "--max-power", "off"});
    hold(bench, "--max-temp", std::round(std::lerp(*idle.temperatureC(), *full.temperatureC(), 0.6)),
         &Reading::temperatureC, 16s);
    Bench::stopAll();
    Sandbox::gpuleash({"cap", "--max-temp", "off"});
}

} // namespace leash::bench
