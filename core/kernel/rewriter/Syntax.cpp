#include "core/kernel/rewriter/Syntax.h"

namespace leash::rewriter {
namespace {

template <class Jump, class... Shields>
const Stmt* findOutside(const Stmt* node)
{
    if (!node || isa<ForStmt, WhileStmt, DoStmt, Shields...>(node))
        return nullptr;
    if (isa<Jump>(node))
        return node;
    for (const auto* child : node->children()) {
        if (const auto* jump = findOutside<Jump, Shields...>(child))
            return jump;
    }
    return nullptr;
}

} // namespace

bool contains(const Stmt* root, const Stmt* node)
{
    return findIn(root, [&](const Stmt* candidate) { return candidate == node; });
}

std::vector<const VarDecl*> variablesOf(const Stmt* statement)
{
    std::vector<const VarDecl*> variables;
    if (const auto* declarations = dyn_cast_or_null<DeclStmt>(statement)) {
        for (const auto* declaration : declarations->decls()) {
            if (const auto* variable = dyn_cast<VarDecl>(declaration))
                variables.push_back(variable);
        }
    }
    return variables;
}

std::optional<Loop> Loop::of(const Stmt* statement)
{
    if (const auto* loop = dyn_cast<ForStmt>(statement))
        return Loop{loop, loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()};
    if (const auto* loop = dyn_cast<WhileStmt>(statement))
        return Loop{.statement = loop, .condition = loop->getCond(), .body = loop->getBody()};
    if (const auto* loop = dyn_cast<DoStmt>(statement))
        return Loop{.statement = loop, .condition = loop->getCond(), .body = loop->getBody()};
    return std::nullopt;
}

const Stmt* ownContinue(const Stmt* body)
{
    return findOutside<ContinueStmt>(body);
}

const Stmt* ownBreak(const Stmt* body)
{
    return findOutside<BreakStmt, SwitchStmt>(body);
}

const FunctionDecl* definitionOf(const CallExpr* call)
{
    const auto* callee = call->getDirectCallee();
    return callee ? callee->getDefinition() : nullptr;
}

StringRef builtinName(const Stmt* node)
{
    const auto* call = dyn_cast<CallExpr>(node);
    return call && call->getDirectCallee() && !definitionOf(call) ? call->getDirectCallee()->getName() : "";
}

bool isBarrier(const Stmt* node)
{
    const auto name = builtinName(node);
    return name == "barrier" || name == "work_group_barrier";
}

bool isAtomic(const Stmt* node)
{
    const auto name = builtinName(node);
    return name.starts_with("atomic_") || name.starts_with("atom_") || name.starts_with("__sync_");
}

std::vector<const FunctionDecl*> reachableFrom(const FunctionDecl* function)
{
    std::vector found{function};
    for (std::size_t next = 0; next < found.size(); ++next) {
        forEach<CallExpr>(found[next]->getBody(), [&](const CallExpr* call) {
            if (const auto* callee = definitionOf(call); callee && !llvm::is_contained(found, callee))
                found.push_back(callee);
        });
    }
    return found;
}

const VarDecl* namedVariable(const Expr* expression)
{
    const auto* reference = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
    return reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

const Expr* targetOf(const Stmt* node)
{
    if (const auto* binary = dyn_cast<BinaryOperator>(node); binary && binary->isAssignmentOp())
        return binary->getLHS()->IgnoreParens();
    if (const auto* unary = dyn_cast<UnaryOperator>(node); unary && unary->isIncrementDecrementOp())
        return unary->getSubExpr()->IgnoreParens();
    return nullptr;
}

const VarDecl* rootVariable(const Expr* lvalue)
{
    lvalue = lvalue->IgnoreParens();
    if (const auto* member = dyn_cast<MemberExpr>(lvalue))
        return member->isArrow() ? nullptr : rootVariable(member->getBase());
    if (const auto* lanes = dyn_cast<ExtVectorElementExpr>(lvalue))
        return lanes->isArrow() ? nullptr : rootVariable(lanes->getBase());
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(lvalue)) {
        const auto* base = element->getBase()->IgnoreParenImpCasts();
        return base->getType()->isPointerType() ? nullptr : rootVariable(base);
    }
    return isa<DeclRefExpr>(lvalue) ? namedVariable(lvalue) : nullptr;
}

/// Clang marks most reads with a cast, but not those of `as_uint(x)` or `v.xxy`, so this goes by what makes a value
/// out of an lvalue without taking its address or assigning to it.
const Expr* loadedBy(const Stmt* node)
{
    const auto* value = dyn_cast<Expr>(node);
    const auto* conversion = dyn_cast<CastExpr>(node);
    if (!value || !value->isPRValue() || isa<UnaryOperator, BinaryOperator, UnaryExprOrTypeTraitExpr>(node)
        || (conversion && conversion->getCastKind() == CK_ArrayToPointerDecay))
        return nullptr;
    for (const auto* child : node->children()) {
        const auto* operand = dyn_cast_or_null<Expr>(child);
        if (operand && operand->isLValue() && !operand->getType()->isFunctionType())
            return operand->IgnoreParens();
    }
    return nullptr;
}

bool isPrivate(const VarDecl* variable)
{
    return variable->hasLocalStorage() && !isIn(LangAS::opencl_local, variable->getType())
        && !isIn(LangAS::opencl_constant, variable->getType());
}

bool isIn(LangAS space, QualType type)
{
    return type.getCanonicalType().getAddressSpace() == space;
}

std::optional<std::int64_t> constantValue(const ASTContext& context, const Expr* expression)
{
    Expr::EvalResult result;
    if (!expression || !expression->getType()->isIntegerType() || !expression->EvaluateAsInt(result, context))
        return std::nullopt;
    return result.Val.getInt().tryExtValue();
}

} // namespace leash::rewriter
