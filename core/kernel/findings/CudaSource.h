#pragma once

#include "core/kernel/model/Signature.h"

namespace leash {

/// If a source does not compile because it is CUDA or HIP: says so, with OpenCL's words for those that it uses.
/// `errors` are the compiler's, and `path` is their name for the source.
std::optional<Remark> recogniseCuda(const std::string& path, std::string_view source,
                                    const std::vector<Remark>& errors);

} // namespace leash
