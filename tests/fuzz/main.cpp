// gpuleash-fuzz: checks on random kernels that cutting changes no bit of a result.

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
    CLI11_PARSE(app, argc, argv);

    const auto home = fs::current_path();
    test::Trial all;
    for (auto seed = first; seed < first + count; seed += batch) {
        const test::Sandbox sandbox;
        test::Sandbox::gpuleash({"cap", "off"});
        const auto trial = test::Trial::run(sandbox, seed, std::min(batch, first + count - seed));
        all.resumable += trial.resumable;
        all.withoutLongLoop += trial.withoutLongLoop;
        for (const auto& reason : trial.steppedDown)
            fmt::print("stepped down: {}\n", all.steppedDown.emplace_back(reason));
        for (const auto& fault : trial.faults)
            fmt::print("FAULT: {}\n", all.faults.emplace_back(fault));
        if (!trial.faults.empty() || !trial.steppedDown.empty())
            fs::copy(sandbox.path(), home / fmt::format("fuzz-{}", seed), fs::copy_options::overwrite_existing);
        std::fflush(stdout);
    }
    fmt::print("{} kernels: {} resumable, {} without a long loop, {} stepped down, {} faults\n", count, all.resumable,
               all.withoutLongLoop, all.steppedDown.size(), all.faults.size());
    return all.faults.empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
