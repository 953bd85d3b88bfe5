#pragma once

#include "core/kernel/rewriter/Syntax.h"

namespace leash::rewriter {

/// How one function uses its variables.
class Variables {
public:
    explicit Variables(const FunctionDecl* function);

    const ASTContext& context() const { return m_function->getASTContext(); }
    const Stmt* parentOf(const Stmt* node) const { return m_parents.getParent(node); }

    /// Its address is taken, so it can be read or written where it is not named.
    bool escapes(const VarDecl* variable) const { return m_escaping.contains(variable); }

    /// It keeps the value that it starts with.
    bool isFixed(const VarDecl* variable) const;

    /// It is fixed, and its value can be worked out again from the function's fixed parameters alone.
    bool isReplayable(const VarDecl* variable) const;

    /// Running `expression` again gives the same value and does nothing else, so long as every private variable that
    /// it reads satisfies `holdsStill`.
    bool isRepeatable(const Expr* expression, const std::function<bool(const VarDecl*)>& holdsStill) const;

    /// Repeatable throughout `scope`.
    bool isInvariant(const Expr* expression, const Stmt* scope) const;

private:
    const FunctionDecl* m_function;
    ParentMap m_parents;
    std::set<const VarDecl*> m_escaping;
    std::set<const VarDecl*> m_written;
    mutable std::map<const VarDecl*, bool> m_replayable;
};

/// How many places in `scope` assign to `variable` or to a part of it, or declare it.
std::size_t countWrites(const Stmt* scope, const VarDecl* variable);

/// Calls `visit` for every initialiser and assignment in `scope` that gives a value to a variable or a part of one.
void forEachAssignment(const Stmt* scope, const std::function<void(const VarDecl*, const Expr* value)>& visit);

} // namespace leash::rewriter
