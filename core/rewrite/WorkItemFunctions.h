#pragma once

#include "core/rewrite/Source.h"

namespace leash::rewrite {

/// The edits that take out the functions which the kernel does not use. Some may call it, with too few arguments.
std::vector<Edit> removalOfUnreachable(const Source& source, const FunctionDecl* kernel);

/// The last step of both twins: makes the work-item functions answer for the whole launch, from the kernel's
/// `leash_group`, `leash_groups` and `leash_offset`, and drops the functions that the kernel does not need.
std::string withLaunchGeometry(const Source& source, const FunctionDecl* kernel, std::vector<Edit> edits = {});

/// The kernel, made to run a box of its work-groups.
std::string makeRangeTwin(const Source& source, const FunctionDecl* kernel);

} // namespace leash::rewrite
