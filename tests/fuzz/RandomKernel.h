#pragma once

#include <cstdint>
#include <string>

namespace leash::test {

/// A kernel named `k<seed>`, with its helpers, whose result OpenCL defines bit for bit. Its parameters are
/// `global uint *out, global uint *rows, global const uint *in, local uint *shared, volatile global uint *tally, uint
/// n`.
struct RandomKernel {
    static constexpr unsigned rowLength = 8; // of each work-item's own part of `rows`, and of `in`

    std::string source;
    std::string global; // as a job file gives them
    std::string local;
    std::string offset;
    unsigned items = 0;
    unsigned groupSize = 0;

    /// The same on every machine.
    static RandomKernel generate(std::uint64_t seed);

    /// What has to come once, before any number of kernels.
    static std::string_view preamble();
};

} // namespace leash::test
