#include "core/kernel/rewriter/Variables.h"

namespace leash::rewriter {

Variables::Variables(const FunctionDecl* function)
    : m_function(function)
    , m_parents(function->getBody())
{
    std::set<const Expr*> subscripted;
    forEach<Expr>(function->getBody(), [&](const Expr* node) {
        const auto* address = dyn_cast<UnaryOperator>(node);
        const auto* decay = dyn_cast<ImplicitCastExpr>(node);
        if (const auto* target = targetOf(node))
            m_written.insert(rootVariable(target));
        else if (const auto* element = dyn_cast<ArraySubscriptExpr>(node))
            subscripted.insert(element->getBase());
        else if (address && address->getOpcode() == UO_AddrOf)
            m_escaping.insert(rootVariable(address->getSubExpr()));
        else if (decay && decay->getCastKind() == CK_ArrayToPointerDecay && !subscripted.contains(decay))
            m_escaping.insert(rootVariable(decay->getSubExpr()));
    });
}

bool Variables::isFixed(const VarDecl* variable) const
{
    return variable->getType().isConstant(context()) || (!escapes(variable) && !m_written.contains(variable));
}

bool Variables::isReplayable(const VarDecl* variable) const
{
    // Entered as false first, for an initialiser that reads its own variable.
    if (const auto [known, isNew] = m_replayable.emplace(variable, false); !isNew)
        return known->second;
    const auto* value = variable->getInit();
    return m_replayable[variable] = isFixed(variable)
        && (isa<ParmVarDecl>(variable)
            || (value && isRepeatable(value, [&](const VarDecl* other) { return isReplayable(other); })));
}

bool Variables::isRepeatable(const Expr* expression, const std::function<bool(const VarDecl*)>& holdsStill) const
{
    return !findIn<Expr>(expression, [&](const Expr* node) {
        if (const auto* call = dyn_cast<CallExpr>(node)) {
            const auto* callee = call->getDirectCallee();
            return definitionOf(call) || !callee || !callee->hasAttr<ConstAttr>();
        }
        if (const auto* loaded = loadedBy(node)) {
            const auto* variable = rootVariable(loaded);
            if (!variable)
                return !isa<CompoundLiteralExpr>(loaded);
            if (variable->getType().isVolatileQualified())
                return true;
            return isPrivate(variable) ? !holdsStill(variable) : !variable->getType().isConstant(context());
        }
        const bool isNewObject = isa<CompoundLiteralExpr>(node) && !node->getType()->isVectorType();
        return targetOf(node) || isNewObject || isa<StmtExpr, AtomicExpr>(node);
    });
}

bool Variables::isInvariant(const Expr* expression, const Stmt* scope) const
{
    return isRepeatable(
        expression, [&](const VarDecl* variable) { return !escapes(variable) && countWrites(scope, variable) == 0; });
}

std::size_t countWrites(const Stmt* scope, const VarDecl* variable)
{
    std::size_t count = 0;
    forEach(scope, [&](const Stmt* node) {
        const auto* target = targetOf(node);
        count += (target && rootVariable(target) == variable) || llvm::is_contained(variablesOf(node), variable);
    });
    return count;
}

void forEachAssignment(const Stmt* scope, const std::function<void(const VarDecl*, const Expr* value)>& visit)
{
    forEach(scope, [&](const Stmt* node) {
        for (const auto* variable : variablesOf(node)) {
            if (variable->hasInit())
                visit(variable, variable->getInit());
        }
        const auto* target = targetOf(node);
        const auto* assignment = dyn_cast<BinaryOperator>(node);
        if (const auto* variable = target ? rootVariable(target) : nullptr)
            visit(variable,
                  assignment && assignment->getOpcode() == BO_Assign ? assignment->getRHS() : cast<Expr>(node));
    });
}

} // namespace leash::rewriter
