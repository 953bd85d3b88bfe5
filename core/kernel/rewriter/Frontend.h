#pragma once

#include "core/kernel/model/Analysis.h"

#include <clang/Basic/Diagnostic.h>

#include <memory>
#include <set>

namespace clang {
class CompilerInvocation;
}

namespace leash::rewriter {

SourceLine lineAt(const clang::SourceManager& sources, clang::SourceLocation location);

/// Keeps Clang's errors, and the names that it did not know.
class Diagnoses : public clang::DiagnosticConsumer {
public:
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;

    std::vector<Remark> errors;
    std::map<std::string, SourceLine> unknownInConditions;
    std::set<std::string> unknownInCode;
};

/// Sets Clang up to read `text` as the OpenCL C that the request's device and options stand for.
std::shared_ptr<clang::CompilerInvocation> invocationFor(const ToolRequest& request, const std::string& text,
                                                         const std::vector<std::string>& extraArguments);

} // namespace leash::rewriter
