#pragma once

#include "core/kernel/model/Analysis.h"
#include "core/kernel/rewriter/LoopBudget.h"
#include "core/kernel/rewriter/StateCode.h"

namespace leash::rewriter {

/// Writes the statements of a kernel in normal form so that they can be left at any stop and entered again.
///
/// `leash_at` is the stop to return to, or zero. A resuming work-item jumps forward from one statement to the next that
/// leads there and enters each loop through its head, so control flow stays reducible, as AMD's compiler needs.
/// Leaving is `goto leash_stopped`, with `leash_at` set; returning is the same with zero.
class BodyWriter {
public:
    BodyWriter(const Source& source, const CutPlan& plan, const Variables& variables, const PointerKeeper& pointers,
               const StateCode& state, std::map<const Stmt*, double> unrollable, TwinTarget target);

    std::string statementsOf(const CompoundStmt* block, const std::set<const VarDecl*>& restored);

    /// Set in `leash_at`, beside the stop's number, by a work-item that waits at a barrier rather than having run dry.
    static constexpr std::string_view waitingFlag = "0x80000000u";

private:
    using Restored = std::set<const VarDecl*>;

    std::string text(const Stmt* node);
    std::optional<std::string> replacementFor(const Stmt* node);
    std::string enterable(const Stmt* statement, const Restored& restored);
    std::string enterableLoop(const Loop& loop, Restored restored);
    std::string budgetedLoop(const Loop& loop, const LoopBudget& budget, unsigned stop);
    std::optional<LoopBudget> budgetFor(const Loop& loop, unsigned stop);
    std::string restoreOnEntry(const Stmt* statement, Restored& restored) const;
    std::string arrivalAt(unsigned stop, const Restored& restored) const;
    std::string departureFrom(unsigned stop);
    std::string freshLabel();

    const Source& m_source;
    const CutPlan& m_plan;
    const Variables& m_variables;
    const PointerKeeper& m_pointers;
    const StateCode& m_state;
    std::map<const Stmt*, double> m_unrollable;
    TwinTarget m_target;
    unsigned m_labels = 0;

    struct OpenBudget {
        const Stmt* loop;
        std::string payment;
        std::string end;
    };
    std::optional<OpenBudget> m_openBudget; // while the body of a budgeted loop is being written
};

/// The hidden parameter that prices a long loop.
std::string tariffName(unsigned loop);

} // namespace leash::rewriter
