#pragma once

#include <string_view>

/// The OpenCL C in prelude/, which goes before a twin's own text.
namespace leash::rewriter {

extern const std::string_view geometryPrelude;
extern const std::string_view poolPrelude;

} // namespace leash::rewriter
