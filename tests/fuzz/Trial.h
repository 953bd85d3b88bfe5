#pragma once

#include "tests/support/Sandbox.h"

namespace leash::test {

/// Random kernels, each run by the plain driver then cut as finely as possible, and then cut as usual.
struct Trial {
    unsigned resumable = 0;
    unsigned withoutLongLoop = 0;
    std::vector<std::string> driverFailures; // kernels that the plain driver cannot run, or gets wrong
    std::vector<std::string> steppedDown;
    std::vector<std::string> faults;

    /// Leaves random.cl and random.toml in the sandbox.
    void add(const Sandbox& sandbox, std::uint64_t firstSeed, std::uint64_t count);
};

} // namespace leash::test
