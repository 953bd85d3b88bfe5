#include "core/kernel/rewriter/CutPlan.h"

#include <clang/Analysis/Analyses/LiveVariables.h>
#include <clang/Analysis/AnalysisDeclContext.h>
#include <clang/Analysis/CFG.h>

namespace leash::rewriter {
namespace {

bool jumpsOut(const Stmt* statement)
{
    return ownBreak(statement) || ownContinue(statement) || findAny<ReturnStmt>(statement)
        || findIn<GotoStmt>(statement,
                            [&](const GotoStmt* jump) { return !contains(statement, jump->getLabel()->getStmt()); });
}

/// Whether the last thing that can happen in a block, as far as barriers and jumps go, is a barrier that is certain.
bool endsInBarrier(const Stmt* block)
{
    for (const auto* statement : llvm::reverse(cast<CompoundStmt>(block)->body())) {
        if (isBarrier(statement)
            || (isa<CompoundStmt>(statement) && !findAny<GotoStmt>(block) && endsInBarrier(statement)))
            return true;
        if (jumpsOut(statement))
            return false;
    }
    return false;
}

bool passesBarrierEveryTime(const Loop& loop)
{
    const auto* body = cast<CompoundStmt>(loop.body);
    const bool canSkip = ownContinue(body) || findIn<GotoStmt>(body, [&](const GotoStmt* jump) {
                             return llvm::is_contained(body->body(), jump->getLabel()->getStmt());
                         });
    return !canSkip && endsInBarrier(body);
}

/// Resuming a barrier loop inside another loop or a branch makes control flow on which PoCL's compiler aborts.
bool isUnconditional(const Stmt* statement, const Variables& variables)
{
    const auto* parent = variables.parentOf(statement);
    return !parent || (isa<CompoundStmt>(parent) && isUnconditional(parent, variables));
}

bool usesLocalMemory(const FunctionDecl* kernel)
{
    return findIn<DeclRefExpr>(kernel->getBody(), [](const DeclRefExpr* use) {
        const auto type = use->getType();
        return isIn(LangAS::opencl_local, type->isPointerType() ? type->getPointeeType() : type);
    });
}

/// A work-item that returns while others have barriers ahead is outside OpenCL's rules, but GPUs let it pass.
bool returnsBeforeBarrier(const FunctionDecl* kernel)
{
    bool mayHaveReturned = false;
    return llvm::any_of(cast<CompoundStmt>(kernel->getBody())->body(), [&](const Stmt* statement) {
        mayHaveReturned |= findAny<ReturnStmt>(statement) != nullptr;
        return mayHaveReturned && findIn(statement, isBarrier);
    });
}

} // namespace

bool hasEarlyExit(const Loop& loop)
{
    return jumpsOut(loop.body);
}

CutPlan::CutPlan(const FunctionDecl* kernel, Costs& costs)
    : m_kernel(kernel)
    , m_costs(costs)
    , m_variables(costs.variablesIn(kernel))
    , m_teamwork(chooseTeamwork())
{
    findStops(kernel->getBody(), {kernel->param_begin(), kernel->param_end()});
    findWhatIsKept();
}

std::optional<CutPlan::StopRange> CutPlan::stopsIn(const Stmt* statement) const
{
    const auto known = m_ranges.find(statement);
    return known == m_ranges.end() ? std::nullopt : std::optional(known->second);
}

bool CutPlan::isReplayed(const Stmt* statement) const
{
    const auto variables = variablesOf(statement);
    return llvm::any_of(variables, [&](const VarDecl* variable) { return m_replayed.contains(variable); });
}

Teamwork CutPlan::chooseTeamwork() const
{
    if (!findIn(m_kernel->getBody(), isBarrier) && !usesLocalMemory(m_kernel))
        return Teamwork::None;
    const bool canDrift = findIn(m_kernel->getBody(), [&](const Stmt* node) {
        const auto loop = Loop::of(node);
        return loop && m_costs.isLong(*loop, m_kernel)
            && !(passesBarrierEveryTime(*loop) && isUnconditional(node, m_variables));
    });
    return canDrift || returnsBeforeBarrier(m_kernel) ? Teamwork::Meetings : Teamwork::InStep;
}

void CutPlan::findStops(const Stmt* statement, std::vector<const VarDecl*> visible)
{
    const auto first = static_cast<unsigned>(m_stops.size() + 1);
    const auto atStart = visible;
    if (const auto loop = Loop::of(statement); loop && m_costs.isLong(*loop, m_kernel))
        m_stops.push_back({.statement = statement, .loop = m_loopCount++, .visible = visible});
    else if (m_teamwork == Teamwork::Meetings && isBarrier(statement))
        m_stops.push_back({.statement = statement, .visible = visible});

    for (const auto* child : statement->children()) {
        if (!child || (isa<Expr>(child) && !isBarrier(child)))
            continue;
        findStops(child, visible);
        std::ranges::copy(variablesOf(child), std::back_inserter(visible));
    }
    if (m_stops.size() >= first) {
        m_ranges[statement] = {first, static_cast<unsigned>(m_stops.size())};
        m_visible[statement] = atStart;
    }
}

void CutPlan::findWhatIsKept()
{
    CFG::BuildOptions options;
    options.setAllAlwaysAdd().PruneTriviallyFalseEdges = false;
    AnalysisDeclContext analysis(nullptr, m_kernel, options);
    auto* liveness = analysis.getAnalysis<LiveVariables>();

    // The block that leads back to a loop's head ends where the stop is or, if the step has branches, part of the way
    // through the step. So whatever the step names counts as live.
    std::map<const Stmt*, const CFGBlock*> backEdges;
    for (const auto* block : *analysis.getCFG())
        backEdges[block->getLoopTarget()] = block;

    for (auto& stop : m_stops) {
        for (const auto* variable : stop.visible) {
            const auto loop = Loop::of(stop.statement);
            const auto names = [&](const DeclRefExpr* use) { return use->getDecl() == variable; };
            const bool isLive = loop
                ? liveness->isLive(backEdges.at(stop.statement), variable) || findIn<DeclRefExpr>(loop->step, names)
                : liveness->isLive(stop.statement, variable);
            if (!isPrivate(variable) || !(isLive || m_variables.escapes(variable)))
                continue;
            if (m_variables.isReplayable(variable)) {
                addReplayed(variable);
                continue;
            }
            stop.saved.push_back(variable);
            if (!llvm::is_contained(m_saved, variable))
                m_saved.push_back(variable);
            // Passing the declaration shows the compiler where the object's life begins.
            if (!variable->hasInit() && !variable->getType()->isScalarType())
                m_replayed.insert(variable);
        }
    }
}

void CutPlan::addReplayed(const VarDecl* variable)
{
    if (!m_replayed.insert(variable).second)
        return;
    forEach<DeclRefExpr>(variable->getInit(), [&](const DeclRefExpr* use) {
        if (const auto* other = namedVariable(use); other && isPrivate(other) && m_variables.isReplayable(other))
            addReplayed(other);
    });
}

} // namespace leash::rewriter
