#pragma once

#include "core/kernel/rewriter/Source.h"

namespace leash::rewriter {

/// A stretch of source that ends with a function's body or with a semicolon at file scope. It begins where the one
/// before it ends, so it holds the directives and attributes that lead up to its declarations.
struct Section {
    TextRange range;
    std::vector<const Decl*> declarations; // several for `typedef struct { … } A, *B;`
};

/// The whole text, in order. The last section declares nothing.
std::vector<Section> outlineOf(const Source& source);

} // namespace leash::rewriter
