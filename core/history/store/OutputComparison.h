#pragma once

#include "core/history/store/Recording.h"

namespace leash::history {

/// Whether two jobs left the same numbers in the buffers that they can write, and printed the same.
struct OutputComparison {
    enum class Outcome { Match, Differ, Unknown };

    /// Takes a while where buffers differ and both were kept, since it then finds by how much.
    OutputComparison(const Recording& before, const Recording& after);

    Outcome outcome = Outcome::Unknown;
    std::string verdict; // "outputs differ: v in 3 of 1,024 numbers, by at most 1.2e-07"
};

} // namespace leash::history
