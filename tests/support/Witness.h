#pragma once

#include "core/base/Files.h"
#include "core/base/Time.h"

#include <algorithm>
#include <sstream>
#include <vector>

namespace leash::test {

/// What something beside the driver has seen of a program's kernels, in seconds.
struct Witnessed {
    std::size_t kernels = 0;
    double busy = 0; // with overlaps counted once
    double elapsed = 0;
    double longest = 0;

    /// Each line of the log has a kernel's start and end, in nanoseconds.
    static Witnessed in(const fs::path& log)
    {
        std::vector<std::pair<double, double>> spans;
        std::istringstream lines(readFile(log));
        for (double start = 0, end = 0; lines >> start >> end;)
            spans.emplace_back(start / 1e9, end / 1e9);
        std::ranges::sort(spans);

        Witnessed seen{spans.size()};
        double covered = 0;
        for (const auto& [start, end] : spans) {
            seen.busy += std::max(end - std::max(start, covered), 0.0);
            seen.longest = std::max(seen.longest, end - start);
            covered = std::max(covered, end);
        }
        seen.elapsed = covered - spans.at(0).first;
        return seen;
    }
};

} // namespace leash::test
