#pragma once

#include "core/kernel/rewriter/Source.h"

namespace leash::rewriter {

/// One for an incomplete type, such as `void`.
std::size_t bytesOf(const ASTContext& context, QualType type);

/// The OpenCL scalar that a number, a bool or an enum is stored as.
std::optional<Scalar> scalarOf(const ASTContext& context, QualType type);

/// "__global", "__local", "__constant" or "__private"; empty for the generic space.
std::string_view addressSpaceOf(QualType type);

/// Whether `test` holds for a type or for any element or field of it.
bool hasPart(QualType type, const std::function<bool(QualType)>& test);

/// OpenCL C that declares a variable that can be assigned, whatever the qualifiers of `type`. Clang's own printer
/// writes vector types and address spaces in ways that drivers do not take.
std::optional<std::string> declarationOf(const ASTContext& context, QualType type, const std::string& name);

Signature signatureOf(const Source& source, const FunctionDecl* kernel);

} // namespace leash::rewriter
