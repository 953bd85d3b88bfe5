#pragma once

#include "core/kernel/rewriter/Source.h"

namespace leash::rewriter {

/// The last step of both twins: makes the work-item functions answer for the whole launch, from the kernel's
/// `leash_group`, `leash_groups` and `leash_offset`. The source must have been pruned for this kernel.
std::string withLaunchGeometry(const Source& source, const FunctionDecl* kernel, std::vector<Edit> edits = {});

/// The kernel, made to run a box of its work-groups.
std::string makeRangeTwin(const Source& source, const FunctionDecl* kernel);

} // namespace leash::rewriter
