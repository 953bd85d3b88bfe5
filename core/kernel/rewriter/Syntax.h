#pragma once

#include "core/kernel/rewriter/Clang.h"

/// Small questions about syntax trees.
namespace leash::rewriter {

/// The first node of type T, from `root` down, that satisfies `test`. Operands of sizeof are not run, so not searched.
template <class T = Stmt, class Test>
const T* findIn(const Stmt* root, const Test& test)
{
    if (!root || isa<UnaryExprOrTypeTraitExpr>(root))
        return nullptr;
    if (const auto* node = dyn_cast<T>(root); node && test(node))
        return node;
    for (const auto* child : root->children()) {
        if (const auto* found = findIn<T>(child, test))
            return found;
    }
    return nullptr;
}

template <class... Kinds>
const Stmt* findAny(const Stmt* root)
{
    return findIn(root, [](const Stmt* node) { return isa<Kinds...>(node); });
}

template <class T = Stmt, class Visit>
void forEach(const Stmt* root, const Visit& visit)
{
    findIn<T>(root, [&](const T* node) {
        visit(node);
        return false;
    });
}

bool contains(const Stmt* root, const Stmt* node);

/// The variables that a statement declares.
std::vector<const VarDecl*> variablesOf(const Stmt* statement);

/// The parts of a for, while or do loop.
struct Loop {
    const Stmt* statement = nullptr;
    const Stmt* init = nullptr;
    const Expr* condition = nullptr;
    const Expr* step = nullptr;
    const Stmt* body = nullptr;

    static std::optional<Loop> of(const Stmt* statement);
};

/// A `continue`, or else a `break`, in `body` that belongs to the loop around it.
const Stmt* ownContinue(const Stmt* body);
const Stmt* ownBreak(const Stmt* body);

/// The user's function that a call runs; null for a built-in.
const FunctionDecl* definitionOf(const CallExpr* call);

/// The name of the built-in function that a node calls; empty for any other node.
StringRef builtinName(const Stmt* node);

bool isBarrier(const Stmt* node);
bool isAtomic(const Stmt* node);

/// `function` and all that it calls, directly or not, each once.
std::vector<const FunctionDecl*> reachableFrom(const FunctionDecl* function);

/// The variable that an expression merely names, looking through brackets and implicit conversions.
const VarDecl* namedVariable(const Expr* expression);

/// What an assignment, an increment or a decrement writes to; null for any other node.
const Expr* targetOf(const Stmt* node);

/// The variable that an lvalue is part of; null if it is reached through a pointer.
const VarDecl* rootVariable(const Expr* lvalue);

/// The lvalue that a node reads; null for any other node.
const Expr* loadedBy(const Stmt* node);

bool isPrivate(const VarDecl* variable);
bool isIn(LangAS space, QualType type);

std::optional<std::int64_t> constantValue(const ASTContext& context, const Expr* expression);

} // namespace leash::rewriter
