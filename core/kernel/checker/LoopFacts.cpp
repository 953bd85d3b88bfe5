#include "core/kernel/checker/LoopFacts.h"

#include "core/kernel/checker/Stores.h"

namespace leash::checker {
namespace {

/// The variables of a function to which it makes a pointer, other than to index them on the spot.
std::set<const VarDecl*> pointedToIn(const FunctionDecl* function)
{
    std::set<const VarDecl*> variables;
    std::set<const Stmt*> indexed;
    forEach<Expr>(function->getBody(), [&](const Expr* node) {
        const auto* unary = dyn_cast<UnaryOperator>(node);
        const auto* decay = dyn_cast<CastExpr>(node);
        if (const auto* element = dyn_cast<ArraySubscriptExpr>(node))
            indexed.insert(element->getBase());
        else if (unary && unary->getOpcode() == UO_AddrOf)
            variables.insert(rootVariable(unary->getSubExpr()));
        else if (decay && decay->getCastKind() == CK_ArrayToPointerDecay && !indexed.contains(decay))
            variables.insert(rootVariable(decay->getSubExpr()));
    });
    variables.erase(nullptr);
    return variables;
}

/// Whether `part` is evaluated whenever `code` is.
bool alwaysRuns(const Stmt* code, const Stmt* part)
{
    if (!code || code == part)
        return code == part;
    const auto* binary = dyn_cast<BinaryOperator>(code);
    if (binary && binary->isLogicalOp())
        return alwaysRuns(binary->getLHS(), part);
    return isa<Expr, CompoundStmt, DeclStmt>(code) && !isa<AbstractConditionalOperator>(code)
        && llvm::any_of(code->children(), [&](const Stmt* child) { return alwaysRuns(child, part); });
}

bool mentions(const Stmt* code, const VarDecl* variable)
{
    return findIn<DeclRefExpr>(code, [&](const DeclRefExpr* name) { return name->getDecl() == variable; });
}

/// Whether an update's result always depends on the value before it.
bool buildsOn(const VarDecl* variable, const Expr* update)
{
    const auto* assignment = dyn_cast_or_null<BinaryOperator>(update);
    if (!update || update == variable->getInit())
        return false;
    if (!assignment || assignment->isCompoundAssignmentOp())
        return true;
    const auto* target = assignment->getLHS()->IgnoreParens();
    const auto mayIgnoreOperand = [](const Stmt* node) {
        const auto* call = dyn_cast<CallExpr>(node);
        return isa<AbstractConditionalOperator>(node)
            || (call && (definitionOf(call) || builtinName(call).contains("select")));
    };
    const auto readsTarget = [&](const Stmt* node) {
        const auto* read = loadedBy(node);
        return read && read->getStmtClass() == target->getStmtClass()
            && readAlike(variable->getASTContext(), read, target);
    };
    return findIn(assignment->getRHS(), readsTarget) && !findIn(assignment->getRHS(), mayIgnoreOperand);
}

} // namespace

LoopFacts::LoopFacts(const Loop& loop, const FunctionDecl* owner)
    : steering(loop, owner->getASTContext())
    , returns(findAny<ReturnStmt>(loop.body))
    , jumps(findAny<GotoStmt>(loop.body))
    , m_context(owner->getASTContext())
    , m_parts{loop.condition, loop.body, loop.step}
{
    hasOtherExits = leaves = returns || jumps || ownBreak(loop.body);
    findChanges(owner);
    findCounters(loop);
    if (loop.condition)
        findBounds(loop.condition);
    if (!hasBarrier)
        findWatched(loop);
}

void LoopFacts::findChanges(const FunctionDecl* owner)
{
    bool storesThroughPointers = false;
    for (const auto* part : m_parts) {
        forEach(part, [&](const Stmt* node) {
            for (const auto* variable : variablesOf(node))
                m_updates.emplace(variable, variable->getInit());
            if (const auto* variable = targetOf(node) ? rootVariable(targetOf(node)) : nullptr)
                m_updates.emplace(variable, cast<Expr>(node));
        });
        forEachRun(part, [&](const Stmt* node) {
            hasBarrier |= isBarrier(node);
            const auto* variable = targetOf(node) ? rootVariable(targetOf(node)) : nullptr;
            storesToShared |= variable && !isPrivate(variable);
            for (const auto* pointer : storedThrough(m_context, node))
                storesToShared |= !isIn(LangAS::opencl_private, pointer->getType()->getPointeeType());
            storesThroughPointers |= storesThroughPrivatePointer(m_context, node);
        });
    }
    std::erase_if(m_updates, [](const auto& update) { return !isPrivate(update.first); });
    if (storesThroughPointers) {
        m_exposed = pointedToIn(owner);
        changesCallers = true;
    }

    auto all = m_exposed;
    for (const auto& [variable, update] : m_updates)
        all.insert(variable);
    std::ranges::copy_if(all, std::back_inserter(changed), isPrivate);
    for (const auto* variable : changed) {
        const auto builds = [](const auto& update) { return buildsOn(update.first, update.second); };
        if (!m_exposed.contains(variable) && llvm::all_of(llvm::make_range(m_updates.equal_range(variable)), builds))
            accumulated.insert(variable);
    }
}

bool LoopFacts::isInvariant(const Expr* expression) const
{
    return !findIn(expression, [&](const Stmt* node) {
        if (const auto* name = dyn_cast<DeclRefExpr>(node))
            return llvm::is_contained(changed, name->getDecl());
        const auto* read = loadedBy(node);
        const auto* call = dyn_cast<CallExpr>(node);
        const bool isSharedRead = read && !isIn(LangAS::opencl_private, read->getType());
        return targetOf(node) || isAtomic(node) || (read && read->getType().isVolatileQualified())
            || (call && definitionOf(call) && (storesToShared || changesCallers))
            || (read && !isSharedRead && !rootVariable(read) && changesCallers);
    });
}

void LoopFacts::findCounters(const Loop& loop)
{
    const auto readsShared = [](const Expr* amount) {
        return findIn(amount, [](const Stmt* node) {
            const auto* read = loadedBy(node);
            return read && !isIn(LangAS::opencl_private, read->getType()) && !read->getType().isConstQualified();
        });
    };
    const auto isAmount = [&](const Expr* amount) {
        return isInvariant(amount) && amount->getType()->isIntegerType() && !(storesToShared && readsShared(amount));
    };
    for (const auto& [variable, update] : m_updates) {
        const auto type = variable->getType();
        if (!isUpdatedOnce(variable) || !update || update == variable->getInit()
            || !(type->isIntegerType() || type->isPointerType()) || type->isBooleanType() || jumps)
            continue;
        if (!alwaysRuns(loop.step, update) && !alwaysRuns(loop.condition, update)
            && (!alwaysRuns(loop.body, update) || ownContinue(loop.body)))
            continue;

        bool counts = isa<UnaryOperator>(update);
        if (const auto* assignment = dyn_cast<BinaryOperator>(update)) {
            const auto* sum = dyn_cast<BinaryOperator>(assignment->getRHS()->IgnoreParenImpCasts());
            if (assignment->getOpcode() == BO_AddAssign || assignment->getOpcode() == BO_SubAssign)
                counts = isAmount(assignment->getRHS());
            else if (assignment->getOpcode() == BO_Assign && sum && sum->isAdditiveOp())
                counts = namedVariable(sum->getLHS()) == variable && isAmount(sum->getRHS());
        }
        if (counts)
            counters.push_back({variable, update});
    }
}

/// Whether an expression moves one way only, as far as its operators tell.
bool LoopFacts::isSteady(const Expr* expression) const
{
    expression = expression->IgnoreParenCasts();
    const auto isCounter = [&](const Counter& counter) {
        return expression == counter.update || namedVariable(expression) == counter.variable;
    };
    if (isInvariant(expression) || llvm::any_of(counters, isCounter))
        return true;
    const auto* binary = dyn_cast<BinaryOperator>(expression);
    const auto operation = binary ? binary->getOpcode() : BO_Comma;
    return (operation == BO_Add || operation == BO_Sub || operation == BO_Mul || operation == BO_Div
            || operation == BO_Shr)
        && isSteady(binary->getLHS()) && isSteady(binary->getRHS());
}

void LoopFacts::findBounds(const Expr* condition)
{
    condition = condition->IgnoreParenImpCasts();
    const auto* binary = dyn_cast<BinaryOperator>(condition);
    if (binary && binary->getOpcode() == BO_LAnd) {
        findBounds(binary->getLHS());
        findBounds(binary->getRHS());
        return;
    }
    const bool compares = binary && (binary->isRelationalOp() || binary->getOpcode() == BO_NE);
    if (compares ? !isSteady(binary->getLHS()) || !isSteady(binary->getRHS()) : !isSteady(condition)) {
        hasOtherExits = true;
        return;
    }
    bounds.push_back(condition);
    for (auto& counter : counters)
        counter.isTested |= mentions(condition, counter.variable);
}

void LoopFacts::findWatched(const Loop& loop)
{
    std::vector<const Expr*> branches;
    std::vector<const Expr*> exits{loop.condition};
    forEach(loop.body, [&](const Stmt* node) {
        const auto* branch = dyn_cast<IfStmt>(node);
        const auto* choice = dyn_cast<SwitchStmt>(node);
        const auto inner = Loop::of(node);
        const auto* test = branch ? branch->getCond() : choice ? choice->getCond() : inner ? inner->condition : nullptr;
        if (test)
            (findAny<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>(node) ? exits : branches).push_back(test);
    });

    bool progresses = false;
    bool hasSeenVariable = false;
    std::set<const VarDecl*> open;
    std::set<const VarDecl*> closed;
    const std::function<void(const Expr*)> follow = [&](const Expr* code) {
        forEachRun(code, [&](const Stmt* node) { watched.insert(node); });
        forEach<DeclRefExpr>(code, [&](const DeclRefExpr* name) {
            const auto* variable = dyn_cast<VarDecl>(name->getDecl());
            progresses |= open.contains(variable) || m_exposed.contains(variable);
            if (progresses || !m_updates.contains(variable) || !closed.insert(variable).second)
                return;
            hasSeenVariable = true;
            open.insert(variable);
            for (const auto& [same, update] : llvm::make_range(m_updates.equal_range(variable))) {
                const auto* assignment = dyn_cast_or_null<BinaryOperator>(update);
                follow(assignment && assignment->getOpcode() == BO_Assign ? assignment->getRHS() : update);
            }
            open.erase(variable);
        });
    };
    llvm::for_each(exits, follow);
    if (hasSeenVariable)
        llvm::for_each(branches, follow);
    if (progresses || changesCallers)
        watched.clear();
    onlyWaits = !storesToShared && llvm::all_of(changed, [&](const VarDecl* one) { return closed.contains(one); });
}

} // namespace leash::checker
