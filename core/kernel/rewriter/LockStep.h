#pragma once

#include "core/kernel/rewriter/Source.h"
#include "core/kernel/rewriter/Variables.h"

namespace leash::rewriter {

/// Whether a loop has the mark of an exchange without a barrier: each work-item keeps writing its own cell of shared
/// memory and reading those of its neighbours. OpenCL does not define the result, but GPUs that run neighbours in lock
/// step give one, and a cut would part them.
bool exchangesInLockStep(const Source& source, const Loop& loop, const Variables& variables);

} // namespace leash::rewriter
