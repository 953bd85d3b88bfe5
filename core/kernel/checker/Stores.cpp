#include "core/kernel/checker/Stores.h"

#include "core/kernel/rewriter/Syntax.h"

namespace leash::checker {
namespace {

/// The pointer that an lvalue is reached through; null for a part of a variable.
const Expr* pointerUnder(const Expr* lvalue)
{
    lvalue = lvalue->IgnoreParens();
    const Expr* base = nullptr;
    if (const auto* member = dyn_cast<MemberExpr>(lvalue))
        base = member->getBase();
    else if (const auto* lanes = dyn_cast<ExtVectorElementExpr>(lvalue))
        base = lanes->getBase();
    else if (const auto* element = dyn_cast<ArraySubscriptExpr>(lvalue))
        base = element->getBase();
    else if (const auto* unary = dyn_cast<UnaryOperator>(lvalue))
        base = unary->getSubExpr();
    return !base || base->getType()->isPointerType() ? base : pointerUnder(base);
}

bool mayBeGlobal(const Expr* pointer)
{
    const auto pointee = pointer->getType()->getPointeeType();
    return isIn(LangAS::opencl_global, pointee) || isIn(LangAS::opencl_generic, pointee);
}

} // namespace

bool onlyReads(const ASTContext& context, const CallExpr* atomic)
{
    const auto name = builtinName(atomic);
    const auto operand = [&](unsigned i) {
        return i < atomic->getNumArgs() ? constantValue(context, atomic->getArg(i)) : std::nullopt;
    };
    if (name.ends_with("cmpxchg"))
        return operand(1) && operand(1) == operand(2);
    return name.contains("_load")
        || (operand(1) == 0 && (name.contains("_add") || name.contains("_sub") || name.contains("or")));
}

llvm::SmallVector<const Expr*, 1> storedThrough(const ASTContext& context, const Stmt* node)
{
    if (const auto* pointer = targetOf(node) ? pointerUnder(targetOf(node)) : nullptr)
        return {pointer};
    llvm::SmallVector<const Expr*, 1> pointers;
    if (builtinName(node).empty() || (isAtomic(node) && onlyReads(context, cast<CallExpr>(node))))
        return pointers;
    for (const auto* argument : cast<CallExpr>(node)->arguments()) {
        const auto type = argument->getType();
        if (type->isPointerType() && !type->getPointeeType().isConstant(context))
            pointers.push_back(argument);
    }
    return pointers;
}

bool storesThroughPrivatePointer(const ASTContext& context, const Stmt* node)
{
    if (targetOf(node) && rootVariable(targetOf(node)))
        return false;
    return llvm::any_of(storedThrough(context, node), [](const Expr* pointer) {
        const auto pointee = pointer->getType()->getPointeeType();
        return !isIn(LangAS::opencl_global, pointee) && !isIn(LangAS::opencl_local, pointee);
    });
}

bool readAlike(const ASTContext& context, const Expr* a, const Expr* b)
{
    if (namedVariable(a) || namedVariable(b))
        return namedVariable(a) == namedVariable(b);
    llvm::FoldingSetNodeID first;
    llvm::FoldingSetNodeID second;
    a->IgnoreParenImpCasts()->Profile(first, context, true);
    b->IgnoreParenImpCasts()->Profile(second, context, true);
    return first == second;
}

void forEachRun(const Stmt* code, llvm::function_ref<void(const Stmt*)> visit)
{
    forEach(code, visit);
    std::set<const FunctionDecl*> callees;
    forEach<CallExpr>(code, [&](const CallExpr* call) {
        if (const auto* callee = definitionOf(call); callee && !callees.contains(callee)) {
            for (const auto* function : reachableFrom(callee)) {
                if (callees.insert(function).second)
                    forEach(function->getBody(), visit);
            }
        }
    });
}

Stores::Stores(const FunctionDecl* kernel)
{
    // Null stands for any pointer that is kept elsewhere than in a variable of its own.
    std::map<const VarDecl*, std::vector<const VarDecl*>> sources;
    std::vector<const VarDecl*> targets;
    const auto flows = [&](const VarDecl* to, const Expr* from) {
        if (from && from->getType()->isPointerType())
            addSourcesOf(from, sources[to]);
    };
    for (const auto* function : reachableFrom(kernel)) {
        forEach(function->getBody(), [&](const Stmt* node) {
            for (const auto* variable : variablesOf(node))
                flows(variable, variable->getInit());
            if (const auto* assignment = dyn_cast<BinaryOperator>(node); assignment && assignment->isAssignmentOp())
                flows(namedVariable(assignment->getLHS()), assignment->getRHS());
            const auto* call = dyn_cast<CallExpr>(node);
            const auto* callee = call ? definitionOf(call) : nullptr;
            for (unsigned i = 0; callee && i < std::min(callee->getNumParams(), call->getNumArgs()); ++i)
                flows(callee->getParamDecl(i), call->getArg(i));

            for (const auto* pointer : storedThrough(kernel->getASTContext(), node)) {
                m_hasEffect |= mayBeGlobal(pointer);
                if (mayBeGlobal(pointer))
                    addSourcesOf(pointer, targets);
            }
            const auto name = builtinName(node);
            m_hasEffect |= name.contains("printf") || name.contains("write_") || name.starts_with("enqueue_")
                || isa<AsmStmt>(node) || (targetOf(node) && isIn(LangAS::opencl_global, targetOf(node)->getType()));
        });
    }
    while (!targets.empty()) {
        const auto* target = targets.back();
        targets.pop_back();
        m_losesTrack |= target == nullptr;
        if (m_targets.insert(target).second)
            llvm::append_range(targets, sources[target]);
    }
}

void Stores::addSourcesOf(const Expr* pointer, std::vector<const VarDecl*>& sources) const
{
    pointer = pointer->IgnoreParenCasts();
    const auto* unary = dyn_cast<UnaryOperator>(pointer);
    if (const auto* variable = namedVariable(pointer); variable && !pointer->getType()->isIntegerType()) {
        sources.push_back(variable);
    } else if (const auto* place = unary && unary->getOpcode() == UO_AddrOf ? unary->getSubExpr()
                   : pointer->getType()->isArrayType()                      ? pointer
                                                                            : nullptr) {
        if (const auto* inner = pointerUnder(place))
            addSourcesOf(inner, sources);
    } else if (pointer->isPRValue() && isa<BinaryOperator, UnaryOperator, ConditionalOperator>(pointer)
               && pointer->getType()->isPointerType()) {
        for (const auto* child : pointer->children()) {
            if (cast<Expr>(child)->getType()->isPointerType())
                addSourcesOf(cast<Expr>(child), sources);
        }
    } else if (!isa<IntegerLiteral>(pointer)) {
        sources.push_back(nullptr);
    }
}

} // namespace leash::checker
