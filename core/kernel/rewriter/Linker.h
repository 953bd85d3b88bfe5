#pragma once

#include "core/kernel/model/Analysis.h"

namespace leash::rewriter {

/// One source that means what the request's separately compiled sources do once they are linked. What they repeat
/// word for word, as from a header, is kept once. Any other clash of names is left in, to be an error.
std::string linkedSource(const ToolRequest& request);

} // namespace leash::rewriter
