#include "tests/fuzz/Trial.h"

#include "tests/fuzz/RandomKernel.h"

#include <fmt/format.h>

namespace leash::test {
namespace {

std::string resultsIn(const fs::path& folder, const std::string& seed)
{
    return readFile(folder / ("out" + seed)) + readFile(folder / ("rows" + seed)) + readFile(folder / ("tally" + seed));
}

/// Runs the job uncut and unoptimised, on the driver or on a simulator if that is installed.
bool runUnoptimised(const Sandbox& sandbox, const Sandbox::Words& simulator, const std::string& folder)
{
    const auto file =
        sandbox.write("unoptimised.toml", "options = '-cl-opt-disable'\n" + readFile(sandbox.path() / "random.toml"));
    const Sandbox::Words job{Sandbox::program(), "job", file, "--protection", "whole", "--force", "--out", folder};
    const auto ending = capture({"env", simulator + job}, "", 15min).ending;
    return ending && ending->succeeded();
}

void writeJob(const Sandbox& sandbox, std::uint64_t firstSeed, std::uint64_t count)
{
    std::string source(RandomKernel::preamble());
    std::string arguments = "n = 3\nin = { count = 8, init = \"random\" }\n";
    std::string steps;
    for (auto seed = firstSeed; seed < firstSeed + count; ++seed) {
        const auto kernel = RandomKernel::generate(seed);
        source += kernel.source;
        arguments += fmt::format(
            "out{0} = {{ count = {1}, save = \"out{0}\" }}\ntally{0} = {{ count = 1, save = \"tally{0}\" }}\n"
            "rows{0} = {{ count = {2}, init = \"iota\", save = \"rows{0}\" }}\nshared{0} = {{ count = {3} }}\n",
            seed, kernel.items, kernel.items * RandomKernel::rowLength, kernel.groupSize);
        steps += fmt::format(
            "[[step]]\nkernel = \"k{0}\"\nglobal = [{1}]\nlocal = [{2}]\noffset = [{3}]\n"
            "bind = {{ out = \"out{0}\", rows = \"rows{0}\", tally = \"tally{0}\", shared = \"shared{0}\" }}\n",
            seed, kernel.global, kernel.local, kernel.offset);
    }
    sandbox.write("random.cl", source);
    sandbox.write("random.toml", fmt::format("source = \"random.cl\"\n[args]\n{}{}", arguments, steps));
}

} // namespace

void Trial::add(const Sandbox& sandbox, std::uint64_t firstSeed, std::uint64_t count)
{
    writeJob(sandbox, firstSeed, count);
    const Sandbox::Words limits{"--build-timeout", "5min", "--timeout", "10min"};
    const auto plain = sandbox.job("random.toml",
                                   {"--build-timeout", "5min", "--timeout", fmt::format("{}min", count), "--protection",
                                    "whole", "--force", "--out", "plain"});
    auto cut = plain.status != 0
        ? plain
        : sandbox.job("random.toml", limits + Sandbox::Words{"--slice", "min", "--out", "cut"});

    // At its finest no dispatch has more than one iteration, which leaves unrolled loops untried. At the default
    // slice, most of these kernels would not be cut at all.
    if (cut.status == 0)
        cut = sandbox.job("random.toml", limits + Sandbox::Words{"--slice", "20us", "--out", "coarser"});

    if (cut.status != 0 && count > 1) {
        add(sandbox, firstSeed, count / 2);
        add(sandbox, firstSeed + count / 2, count - count / 2);
        return;
    }
    if (cut.status != 0) {
        (plain.status != 0 ? driverFailures : faults)
            .push_back(fmt::format("seed {}: {}", firstSeed, cut.report.value("message", cut.errors)));
        return;
    }
    for (const auto& kernel : cut.report.at("kernels")) {
        const auto seed = kernel.at("name").get<std::string>().substr(1);
        if (!kernel.at("reason").is_null())
            steppedDown.push_back(fmt::format("seed {}: {}", seed, kernel.at("reason").get<std::string>()));
        else
            ++(kernel.at("protection") == "resumable" ? resumable : withoutLongLoop);
        const auto from = [&](const char* folder) { return resultsIn(sandbox.path() / folder, seed); };
        const auto cutsAgreeWith = [&](const char* folder) {
            // The coarser run may have sent the kernel as it is.
            return from("cut") == from(folder) && (from("coarser") == from(folder) || from("coarser") == from("plain"));
        };
        if (cutsAgreeWith("plain"))
            continue;
        // PoCL miscompiles a few kernels as they are, so a third opinion decides who is wrong.
        const auto isBorneOutOn = [&](const Sandbox::Words& simulator) {
            return runUnoptimised(sandbox, simulator, "unoptimised") && cutsAgreeWith("unoptimised");
        };
        if (isBorneOutOn({}) || isBorneOutOn({"oclgrind"}))
            driverFailures.push_back(fmt::format("seed {}: only the cut result agrees with the unoptimised", seed));
        else
            faults.push_back(fmt::format("seed {}: the results differ", seed));
    }
}

} // namespace leash::test
