// gpuleash-bench: the figures of docs/performance.md that need a GPU.

#include "tests/bench/Bench.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

int main(int argc, char** argv)
try {
    using namespace leash::bench;
    std::vector<std::string> jobs{"sine-chain",      "mandelbrot",        "matrix-product",
                                  "n-body",          "cheap-then-costly", "table-lookups",
                                  "neighbour-cells", "row-sums",          "row-products"};
    unsigned runs = 3;
    const std::vector<std::pair<std::string, std::function<void(Bench&)>>> benchmarks{
        {"cutting", [&](Bench& bench) { measureCutting(bench, jobs, runs); }},
        {"caps", measureCaps},
        {"changes", measureCapChanges},
        {"cpu", measureHostCpu},
        {"cancel", measureCancelling},
        {"run", [&](Bench&) { measureWrapping(runs); }},
        {"run-caps", measureWrappedShares},
        {"run-auto", measureWrappedAuto},
        {"neighbour", measureNeighbour},
        {"auto", measureAuto},
        {"ceilings", measureCeilings},
        {"sampling", measureSampling}};

    CLI::App app("Measures GPU Leash on a GPU. The uncut runs hold the device for a second or more.", "gpuleash-bench");
    std::vector<std::string> chosen;
    std::optional<std::string> device;
    app.add_option("BENCHMARK", chosen, "All, by default")->check(CLI::IsMember(benchmarks));
    app.add_option("--device", device, "An index or part of a name");
    app.add_option("--jobs", jobs, "Those that `cutting` runs")->delimiter(',');
    app.add_option("--runs", runs, "Of each of them")->check(CLI::PositiveNumber);
    bool draws = false;
    app.add_flag("--draw", draws, "Only be the neighbour that draws, once for each line of the input");
    CLI11_PARSE(app, argc, argv);
    if (draws) {
        drawOnRequest();
        return 0;
    }

    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    Bench bench(device);
    fmt::print("{}, {} {}\n", bench.device().name, bench.device().platform, bench.device().driverVersion);
    for (const auto& [name, measure] : benchmarks) {
        if (chosen.empty() || std::ranges::count(chosen, name) > 0)
            measure(bench);
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
