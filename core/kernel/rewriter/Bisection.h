#pragma once

#include "core/kernel/rewriter/Variables.h"

namespace leash::rewriter {

/// The most iterations of a loop that halves a range, as a binary search does; nothing for any other loop.
std::optional<double> tripsOfBisection(const Loop& loop, const Variables& variables);

} // namespace leash::rewriter
