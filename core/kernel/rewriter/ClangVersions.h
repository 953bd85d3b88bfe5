#pragma once

#include "core/kernel/rewriter/Clang.h"

#include <clang/Frontend/ASTUnit.h>
#include <clang/Frontend/CompilerInstance.h>

/// All that Clang 19 and Clang 22 spell differently.
namespace leash::rewriter {

/// Arguments that Clang does not understand are ignored.
std::shared_ptr<CompilerInvocation> invocationFromArguments(llvm::ArrayRef<const char*> arguments);

std::unique_ptr<ASTUnit> parseUnit(const std::shared_ptr<CompilerInvocation>& invocation,
                                   DiagnosticConsumer& diagnoses);

/// One that has its diagnostics, its target and its source manager.
std::unique_ptr<CompilerInstance> compilerFor(const std::shared_ptr<CompilerInvocation>& invocation,
                                              DiagnosticConsumer& diagnoses,
                                              const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files);

bool hasKernelAttribute(const FunctionDecl* function);
std::optional<std::array<std::uint64_t, 3>> requiredLocalSizeOf(const FunctionDecl* kernel);

} // namespace leash::rewriter
