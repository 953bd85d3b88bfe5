#pragma once

#include "core/kernel/model/Formula.h"

namespace leash::rewriter {

using Kind = Formula::Kind;

/// Whether two copies of the formula always stand for the same number, as `get_global_id(0) + 1` does and "0 or 1"
/// does not.
bool isOneValue(const Formula& formula);

/// `to - from`, with what they have in common taken out: from `x - r` to `min(x + r, width)` is at most `2 * r`,
/// however far `x` ranges.
Formula distanceBetween(const Formula& from, const Formula& to);

} // namespace leash::rewriter
