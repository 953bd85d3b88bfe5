#pragma once

#include "core/kernel/model/Formula.h"

namespace leash {

/// One NDRange as the user asked for it, whether in a job file or through the layer. Maps are by argument position.
struct Launch {
    /// Arguments with the same `identity` are the same memory.
    struct Buffer {
        std::uint64_t identity = 0;
        std::uint64_t bytes = 0;
    };

    Signature kernel;
    Geometry geometry;
    bool localIsOurs = false; // chosen by us, and so ours to choose again
    std::map<std::size_t, double> scalars;
    std::map<std::size_t, std::uint64_t> localBytes;
    std::map<std::size_t, Buffer> buffers; // those whose size is known

    LaunchFacts facts() const { return {geometry, scalars}; }
};

} // namespace leash
