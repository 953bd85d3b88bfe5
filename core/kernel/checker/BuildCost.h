#pragma once

#include "core/kernel/checker/Cell.h"

namespace leash::checker {

/// The place in a kernel that gives a compiler the most to do.
struct BuildCost {
    SourceLocation where;
    std::string text;
    double load = 0; // from 1 on, drivers have been seen to take many seconds
};

/// For a kernel without recursion.
BuildCost buildCostOf(const FunctionDecl* kernel);

} // namespace leash::checker
