#pragma once

#include "core/kernel/checker/Shapes.h"

namespace leash::checker {

/// One lane of a built-in function of the kind that indices and bounds are made with. `type` is that of its first
/// operand. Nothing, for other functions and for unknown operands.
std::optional<Cell> evaluated(StringRef name, llvm::ArrayRef<Cell> operands, Scalar type, const Shape& result);

/// About how many plain operations a built-in function costs, at least.
double operationsOf(StringRef name);

/// The marks of the undefined arguments on which one lane of a built-in function's result surely depends.
Marks undefinedIn(StringRef name, llvm::ArrayRef<Value> arguments, std::size_t lane, std::size_t lanes);

} // namespace leash::checker
