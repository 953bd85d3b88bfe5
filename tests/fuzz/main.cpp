// gpuleash-fuzz: checks on random kernels that cutting changes no bit of a result.

#include "tests/fuzz/RandomKernel.h"
#include "tests/fuzz/Trial.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

int main(int argc, char** argv)
try {
    using namespace leash;
    CLI::App app("Compares `--slice min` with the plain driver on seeded random kernels.", "gpuleash-fuzz");
    std::uint64_t first = 1;
    std::uint64_t count = 100;
    std::uint64_t batch = 10;
    app.add_option("--first", first, "The first seed");
    app.add_option("--count", count, "How many kernels");
    app.add_option("--batch", batch, "How many go in one job")->check(CLI::PositiveNumber);
    bool show = false;
    app.add_flag("--show", show, "Print the first seed's source and stop");
    CLI11_PARSE(app, argc, argv);

    if (show) {
        fmt::print("{}{}", test::RandomKernel::preamble(), test::RandomKernel::generate(first).source);
        return 0;
    }
    const auto home = fs::current_path();
    test::Trial trial;
    for (auto seed = first; seed < first + count; seed += batch) {
        const test::Sandbox sandbox;
        test::Sandbox::gpuleash({"cap", "off"});
        const auto known = trial.faults.size();
        trial.add(sandbox, seed, std::min(batch, first + count - seed));
        if (trial.faults.size() > known)
            fs::copy(sandbox.path(), home / fmt::format("fuzz-{}", seed),
                     fs::copy_options::overwrite_existing | fs::copy_options::recursive);
    }
    for (const auto& [label, lines] : {std::pair("uncut, the driver fails", trial.driverFailures),
                                       {"stepped down", trial.steppedDown},
                                       {"FAULT", trial.faults}}) {
        for (const auto& line : lines)
            fmt::print("{}: {}\n", label, line);
    }
    fmt::print("{} kernels: {} resumable, {} without a long loop, {} stepped down, {} that the driver fails "
               "uncut, {} faults\n",
               count, trial.resumable, trial.withoutLongLoop, trial.steppedDown.size(), trial.driverFailures.size(),
               trial.faults.size());
    return trial.faults.empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
