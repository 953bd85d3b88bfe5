// gpuleash-endurance [DISPATCHES]: the memory that each process of a job holds as it makes ten million dispatches.

#include "core/cap/board/Board.h"
#include "core/kernel/model/BuildSteps.h"
#include "tests/faults/Family.h"
#include "tests/support/Sandbox.h"

#include <fmt/format.h>

int main(int argc, char** argv)
try {
    using namespace leash;
    const std::uint64_t dispatches = argc > 1 ? std::stoull(argv[1]) : 10'000'000;
    test::adoptOrphans();
    const test::Sandbox sandbox;
    test::Sandbox::gpuleash({"cap", "off"});
    sandbox.write("k.cl", "kernel void k(global ulong *v) { ++v[0]; }");
    sandbox.write("k.toml",
                  fmt::format("source = 'k.cl'\nglobal = 1\nrepeat = {0}\n[args]\nv = {{ count = 1, expect = {0} }}",
                              dispatches));

    const Board board;
    Process job({test::Sandbox::program(), {"job", "k.toml"}});
    for (std::uint64_t due = dispatches / 10; !job.waitUntil(Clock::now() + 20ms);) {
        const auto made = board.dispatches(0).count();
        if (made < due)
            continue;
        due += dispatches / 10;
        fmt::print("{:>11} dispatches:", formatCount(made));
        for (const auto& [pid, name] : test::descendants())
            fmt::print("  {} {} KiB", name, memoryHeldBy(pid) >> 10);
        fmt::print("\n");
        std::fflush(stdout);
    }
    return job.wait().succeeded() ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
