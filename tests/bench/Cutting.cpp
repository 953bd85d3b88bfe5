#include "tests/bench/Bench.h"

#include <fmt/format.h>

namespace leash::bench {

void measureCutting(Bench& bench, const std::vector<std::string>& jobs, unsigned runs)
{
    fmt::print("\nCutting, cap off, default slice: median time of {} runs, worst p99 and longest\n", runs);
    fmt::print("{:18} {:>9} {:>9} {:>7} {:>10} {:>8} {:>8} {:>10}  result\n", "job", "uncut s", "cut s", "ratio",
               "dispatches", "p50 ms", "p99 ms", "longest ms");
    for (const auto& job : jobs) {
        std::vector<double> uncut;
        std::vector<double> cut;
        double p99 = 0;
        double longest = 0;
        Json report;
        for (unsigned run = 0; run < runs; ++run) {
            uncut.push_back(bench.run(job, {"--protection", "whole", "--force", "--out", "uncut"}).at("dispatching_s"));
            report = bench.run(job, {"--out", "cut"});
            cut.push_back(report.at("dispatching_s"));
            p99 = std::max<double>(p99, report.at("dispatch_ms").at("p99"));
            longest = std::max<double>(longest, report.at("dispatch_ms").at("max"));
        }
        const auto& kernel = report.at("kernels").at(0);
        fmt::print("{:18} {:9.3f} {:9.3f} {:7.3f} {:10} {:8.2f} {:8.2f} {:10.2f}  {}, {}\n", job,
                   quantileOf(uncut, 0.5), quantileOf(cut, 0.5), quantileOf(cut, 0.5) / quantileOf(uncut, 0.5),
                   report.at("dispatches").get<int>(), report.at("dispatch_ms").at("p50").get<double>(), p99, longest,
                   readFile("uncut/result") == readFile("cut/result") ? "identical" : "DIFFERENT",
                   kernel.at("way").get<std::string>());
    }
}

} // namespace leash::bench
