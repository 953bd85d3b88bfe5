#pragma once

#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/rewriter/Source.h"

/// Where cutting could change how a compiler rounds.
namespace leash::rewriter {

/// Whether FP_CONTRACT lets multiplications and additions be fused at the start of a function.
bool contractsAtStartOf(const FunctionDecl* function);

/// Whether the code of the function called would be under the same FP_CONTRACT if it stood in place of the call.
bool keepsContractionWhenInlined(const Source& source, const CallExpr* call);

/// Why saving these variables of a kernel in normal form may change its results.
std::optional<Remark> findInexactness(const Source& source, const FunctionDecl* kernel,
                                      const std::vector<const VarDecl*>& saved, const BuildOptions& options);

} // namespace leash::rewriter
