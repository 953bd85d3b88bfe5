#pragma once

#include "core/kernel/rewriter/Distance.h"
#include "core/kernel/rewriter/Variables.h"

namespace leash::rewriter {

/// What the numbers in one call of a function can be, in terms of the launch's arguments and work-item functions.
/// Anything that cannot be followed is unknown within its type.
class Values {
public:
    using Parameters = std::map<const VarDecl*, Formula>;

    Values(const FunctionDecl* function, const Variables& variables, Parameters parameters = {});

    const FunctionDecl* function() const { return m_function; }

    Formula of(const Expr* expression);
    Formula atStartOf(const Loop& loop, const VarDecl* variable);

    /// For a variable that is only ever set to known values, or raised.
    std::optional<Formula> leastOf(const VarDecl* variable);

    /// Says what a loop's counter can be inside it.
    void setCounter(const Loop& loop, const VarDecl* counter, Formula range);

private:
    Formula evaluate(const Expr* expression);
    std::optional<Formula> ofOperation(BinaryOperatorKind operation, Formula left, const Expr* right, QualType type);
    std::optional<Formula> ofChoice(const ConditionalOperator* choice);
    std::optional<Formula> ofCall(const CallExpr* call);

    /// These follow a variable back to where it was last set.
    Formula before(const Stmt* place, const VarDecl* variable);
    Formula onEntering(const Stmt* place, const VarDecl* variable);
    Formula after(const Stmt* statement, const VarDecl* variable);
    Formula assignedBy(const Expr* assignment, const VarDecl* variable);
    Formula unknownFrom(const Stmt* place, const VarDecl* variable) const;

    const FunctionDecl* m_function;
    const Variables& m_variables;
    Parameters m_parameters;
    std::map<std::pair<const Stmt*, const VarDecl*>, Formula> m_counters;
    int m_stepsLeft = 0;
};

/// Whether a launch's sizes and arguments keep it within reason, in spite of anything unknown in it.
bool isBoundedByLaunch(const Formula& formula);

} // namespace leash::rewriter
