#pragma once

#include "core/kernel/rewriter/Costs.h"
#include "core/kernel/rewriter/Source.h"

/// What, in a kernel and the functions that it calls, stands in the way of cutting it.
namespace leash::rewriter {

/// A call that is part of a cycle, or a backward goto: repetition that is not a loop.
const Stmt* findRecursion(const FunctionDecl* kernel);
const Stmt* findBackwardGoto(const Source& source, const FunctionDecl* kernel);

/// These throw a Refusal. What cannot be cut by range cannot be cut inside loops either.
void checkCanCutByRange(const Source& source, const FunctionDecl* kernel);
void checkCanCutInsideLoops(const Source& source, const FunctionDecl* kernel, Costs& costs);

/// Throws a Refusal if the source has a name that a twin might use too.
void checkNamesAreFree(const Source& source, const FunctionDecl* kernel);

/// A loop that may not end until another work-group has done something.
const Stmt* findWaitForOtherGroups(const FunctionDecl* kernel, Costs& costs);

/// Whether the kernel can tell how its work-items are grouped.
bool seesGroups(const FunctionDecl* kernel);

/// Whether it asks for something that changes when a part of its launch is sent at an offset.
bool seesLaunch(const FunctionDecl* kernel);

} // namespace leash::rewriter
