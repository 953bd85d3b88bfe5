#pragma once

#include "core/kernel/checker/Cell.h"
#include "core/kernel/rewriter/Syntax.h"

namespace leash::checker {

/// The part of a loop that has a say in when it ends: its exits, what they read, what changes that, and so on.
/// In `while (v != 1) { v = next(v); count++; }` that is all but `count`.
struct Steering {
    Steering(const Loop& loop, const ASTContext& context);

    std::vector<const VarDecl*> variables; // private ones that last from one turn to the next, and may change
    llvm::DenseSet<const Stmt*> nodes;     // those of the functions that it calls too
    bool followsPointers = false;          // the loop may change what its variables point to
    bool mayRoundOtherwise = false;        // on a device, which may fuse products and is free in its last digits
};

} // namespace leash::checker
