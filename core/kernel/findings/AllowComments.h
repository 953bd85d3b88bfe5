#pragma once

#include "core/kernel/model/Analysis.h"
#include "core/kernel/model/Finding.h"

namespace leash {

/// Drops the findings that a comment such as `// gpuleash: allow race, spin-wait` names. It stands on their line, or
/// alone on the line before.
void dropSilenced(std::vector<Finding>& findings, const ToolRequest& source);

} // namespace leash
