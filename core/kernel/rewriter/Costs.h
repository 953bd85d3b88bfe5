#pragma once

#include "core/kernel/rewriter/CountedLoop.h"
#include "core/kernel/rewriter/Values.h"

namespace leash::rewriter {

/// How much work the code of a source without recursion does, in rough operations of one work-item.
class Costs {
public:
    enum class Unit { Operations, Accesses }; // the latter of global memory and images

    struct Work {
        std::optional<Formula> formula;
        const Stmt* unboundedLoop = nullptr; // why there is no formula
    };

    const Variables& variablesIn(const FunctionDecl* function);

    /// Whether a loop may run for long, and so has to be cut. Short ones are fixed, or bounded by the group's size.
    bool isLong(const Loop& loop, const FunctionDecl* owner);

    /// The first long loop in `code` or in what it calls.
    const Stmt* longLoopIn(const Stmt* code, const FunctionDecl* owner);

    /// The cost of one iteration, without the long loops inside it.
    double weightOfIteration(const Loop& loop, const FunctionDecl* owner, Unit unit = Unit::Operations);

    /// The whole kernel's work, in terms of its arguments.
    Work workOf(const FunctionDecl* kernel, Unit unit);

private:
    double weightOf(const Stmt* code, const FunctionDecl* owner, Unit unit);
    std::optional<double> fixedTrips(const Loop& loop, const FunctionDecl* owner);
    std::optional<Formula> tripsOf(const Loop& loop, Values& values);
    Work longWorkOf(const Stmt* code, Values& values, Unit unit);

    std::map<const FunctionDecl*, Variables> m_variables;
    std::map<const Stmt*, bool> m_isLong;
    std::map<const Stmt*, std::optional<double>> m_fixedTrips;
    std::map<const Stmt*, std::optional<double>> m_bisections;
    std::map<std::pair<const FunctionDecl*, Unit>, double> m_weights;
    std::map<const FunctionDecl*, const Stmt*> m_longLoops;
};

} // namespace leash::rewriter
