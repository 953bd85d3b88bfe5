#pragma once

// The parts of Clang that most of the rewriter needs, in one place so that they can be precompiled.
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>

#include <fmt/format.h>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace leash::rewriter {

// Nearly every line of the rewriter names a node of Clang's.
using namespace clang;

} // namespace leash::rewriter
