#pragma once

#include "core/kernel/checker/Cell.h"

namespace leash::checker {

/// Whether an atomic call leaves its object as it was, as `atomic_add(p, 0)` does.
bool onlyReads(const ASTContext& context, const CallExpr* atomic);

/// The pointers through which a node may store: one for an assignment, and any number for a built-in function.
llvm::SmallVector<const Expr*, 1> storedThrough(const ASTContext& context, const Stmt* node);

/// Whether a node may store to a private variable that it does not name.
bool storesThroughPrivatePointer(const ASTContext& context, const Stmt* node);

/// Whether two expressions have the same text, but for brackets and implicit conversions around them.
bool readAlike(const ASTContext& context, const Expr* a, const Expr* b);

/// As forEach, but into the functions that are called too.
void forEachRun(const Stmt* code, llvm::function_ref<void(const Stmt*)> visit);

/// What a kernel and its helpers may store to, whichever branches they take.
class Stores {
public:
    explicit Stores(const FunctionDecl* kernel);

    bool mayStoreTo(const VarDecl* pointer) const { return m_losesTrack || m_targets.contains(pointer); }

    /// Whether it may store to a buffer or an image, or print.
    bool hasEffect() const { return m_hasEffect; }

private:
    void addSourcesOf(const Expr* pointer, std::vector<const VarDecl*>& sources) const;

    std::set<const VarDecl*> m_targets;
    bool m_losesTrack = false; // it stores through a pointer that it has kept in memory
    bool m_hasEffect = false;
};

} // namespace leash::checker
