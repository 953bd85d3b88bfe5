#pragma once

#include "core/history/store/OutputComparison.h"

namespace leash::history {

/// Two jobs side by side, for the question of whether the later one got faster.
struct Comparison {
    enum class Trend { Faster, Same, Slower, Unknown };

    struct Figure {
        std::string name;
        std::string before;
        std::string after;
        std::string change; // "−12 %"
    };

    Comparison(const Recording& before, const Recording& after);

    /// By GPU time, which builds and the cap do not add to.
    Trend trend = Trend::Unknown;
    std::string verdict;
    std::vector<Figure> figures;

    /// Of arguments and sources: the lines of differenceOf, each part under a line "=== name".
    std::vector<std::string> differences;
    OutputComparison outputs;
};

} // namespace leash::history
