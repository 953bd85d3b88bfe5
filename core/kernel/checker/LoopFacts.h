#pragma once

#include "core/kernel/checker/Steering.h"

namespace leash::checker {

/// What the text of a loop says about all of its turns, which lets a walk leave most of them out.
struct LoopFacts {
    /// A variable that changes by the same amount in every turn.
    struct Counter {
        const VarDecl* variable = nullptr;
        const Expr* update = nullptr;
        bool isTested = false;
    };

    LoopFacts(const Loop& loop, const FunctionDecl* owner);

    bool isInvariant(const Expr* expression) const;
    bool isUpdatedOnce(const VarDecl* variable) const
    {
        return m_updates.count(variable) == 1 && !m_exposed.contains(variable);
    }

    Steering steering;
    std::vector<const VarDecl*> changed;  // private variables
    std::set<const VarDecl*> accumulated; // those of them that it never gives a fresh value
    std::vector<Counter> counters;
    std::vector<const Expr*> bounds; // the parts of the condition that only compare counters
    bool hasOtherExits = false;      // than the bounds
    bool leaves = false;             // from its body
    bool returns = false;
    bool jumps = false;
    bool hasBarrier = false;
    bool storesToShared = false;
    bool changesCallers = false; // it may store to the private variables of the functions that called its own

    /// What its exits depend on, if nothing in that makes progress of its own: then only memory can end the loop.
    llvm::DenseSet<const Stmt*> watched;
    bool onlyWaits = false; // it changes nothing but what is watched

private:
    void findChanges(const FunctionDecl* owner);
    void findCounters(const Loop& loop);
    void findBounds(const Expr* condition);
    void findWatched(const Loop& loop);
    bool isSteady(const Expr* expression) const;

    const ASTContext& m_context;
    std::vector<const Stmt*> m_parts;
    std::set<const VarDecl*> m_exposed; // changed through pointers
    std::multimap<const VarDecl*, const Expr*> m_updates;
};

} // namespace leash::checker
