#pragma once

#include "core/kernel/rewriter/Variables.h"

namespace leash::rewriter {

/// A loop that moves an integer, once an iteration, towards a bound that holds still. It may also leave early.
struct CountedLoop {
    enum class Motion { Adds, Subtracts, Doubles, Halves }; // "doubles" and "halves" stand for any constant factor

    const VarDecl* counter = nullptr;
    Motion motion = Motion::Adds;
    const Expr* stride = nullptr; // null for ++ and --
    const Expr* start = nullptr;  // null where it is not plain to see

    const Expr* test = nullptr;          // the part of the condition that compares the counter
    BinaryOperatorKind relation = BO_LT; // with the counter on its left
    const Expr* bound = nullptr;         // converted to the type in which the two are compared

    bool isLinear() const { return motion == Motion::Adds || motion == Motion::Subtracts; }
    bool rises() const { return motion == Motion::Adds || motion == Motion::Doubles; }
    bool includesBound() const { return relation == BO_LE || relation == BO_GE; }

    static std::optional<CountedLoop> of(const Loop& loop, const Variables& variables);
};

/// The operands of a chain of one operator, such as `a && b && c`.
std::vector<const Expr*> operandsOf(const Expr* expression, BinaryOperatorKind joint);

/// The value that a variable has when the loop begins; null where that is not plain to see.
const Expr* startOf(const Loop& loop, const VarDecl* counter, const Variables& variables);

} // namespace leash::rewriter
