#pragma once

#include "core/kernel/checker/Walker.h"

namespace leash::checker {

/// Finds reads of local memory that nothing has set, in the groups of which every work-item has been walked. Their
/// barriers must agree. The readers are then walked again, for about so many steps, to see whether the values matter.
void findUnsetLocals(Walker& walker, const Geometry& geometry, const std::vector<Walk>& walks, std::int64_t steps);

} // namespace leash::checker
