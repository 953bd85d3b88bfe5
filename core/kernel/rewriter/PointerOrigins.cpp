#include "core/kernel/rewriter/PointerOrigins.h"

namespace leash::rewriter {
namespace {

const PointerOrigins::Set unknown{.isUnknown = true};

const Expr* pointerOperandOf(const BinaryOperator* binary)
{
    const bool takesRight =
        binary->getOpcode() == BO_Assign || binary->isCommaOp() || !binary->getLHS()->getType()->isPointerType();
    return takesRight ? binary->getRHS() : binary->getLHS();
}

/// The pointer through which an lvalue is reached, or else the lvalue that it is a part of.
const Expr* containerOf(const Expr* lvalue)
{
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(lvalue))
        return element->getBase();
    if (const auto* member = dyn_cast<MemberExpr>(lvalue))
        return member->getBase();
    const auto* unary = dyn_cast<UnaryOperator>(lvalue);
    return unary && unary->getOpcode() == UO_Deref ? unary->getSubExpr() : nullptr;
}

/// The field that an lvalue is, or is an element of.
const FieldDecl* fieldOf(const Expr* lvalue)
{
    lvalue = lvalue->IgnoreParens();
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(lvalue)) {
        const auto* array = element->getBase()->IgnoreParenImpCasts();
        return array->getType()->isArrayType() ? fieldOf(array) : nullptr;
    }
    const auto* member = dyn_cast<MemberExpr>(lvalue);
    return member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
}

} // namespace

PointerOrigins::PointerOrigins(const FunctionDecl* kernel)
{
    for (const auto* parameter : kernel->parameters()) {
        if (parameter->getType()->isPointerType())
            merge(parameter, {.objects = {{parameter, true}}});
    }
    const auto functions = reachableFrom(kernel);
    do {
        m_changed = false;
        for (const auto* function : functions)
            trace(function);
    } while (m_changed);
}

const PointerOrigins::Set& PointerOrigins::of(const Decl* holder) const
{
    static const Set neverAssigned;
    const auto* variable = dyn_cast<VarDecl>(holder);
    if (variable && !isPrivate(variable))
        return unknown;
    const auto known = m_sets.find(holder);
    return known == m_sets.end() ? neverAssigned : known->second;
}

std::vector<PointerOrigins::Root> PointerOrigins::rootsOf(const Expr* pointer) const
{
    std::vector<Root> roots;
    addRoots(pointer, roots);
    return roots;
}

void PointerOrigins::trace(const FunctionDecl* function)
{
    forEach(function->getBody(), [&](const Stmt* node) {
        for (const auto* variable : variablesOf(node))
            flow(variable, variable->getInit());
        if (const auto* binary = dyn_cast<BinaryOperator>(node); binary && binary->getOpcode() == BO_Assign)
            flowInto(binary->getLHS(), binary->getRHS());
        if (const auto* exit = dyn_cast<ReturnStmt>(node))
            flow(function, exit->getRetValue());
        if (const auto* call = dyn_cast<CallExpr>(node); call && definitionOf(call)) {
            for (const auto [parameter, argument] : llvm::zip(definitionOf(call)->parameters(), call->arguments()))
                flow(parameter, argument);
        }
        if (const auto* list = dyn_cast<InitListExpr>(node); list && list->getType()->isStructureType()) {
            for (const auto [field, value] : llvm::zip(list->getType()->getAsRecordDecl()->fields(), list->inits()))
                flow(field, value);
        }
        // Pointers in a struct that lives outside private memory were put there by somebody else.
        const auto* loaded = loadedBy(node);
        if (const auto* record = loaded ? loaded->getType()->getAsRecordDecl() : nullptr; record
            && (isIn(LangAS::opencl_global, loaded->getType()) || isIn(LangAS::opencl_constant, loaded->getType()))) {
            for (const auto* field : record->fields())
                merge(field, unknown);
        }
    });
}

void PointerOrigins::flow(const Decl* holder, const Expr* value)
{
    if (!value)
        return;
    if (const auto* list = dyn_cast<InitListExpr>(value); list && !list->getType()->isRecordType()) {
        for (const auto* element : list->inits())
            flow(holder, element);
        flow(holder, list->getArrayFiller());
    } else if (value->getType()->isPointerType()) {
        for (const auto& root : rootsOf(value)) {
            if (root.object)
                merge(holder, {.objects = {*root.object}});
            else
                merge(holder,
                      root.holder ? Set(of(root.holder)) : Set{.mayBeNull = root.isNull, .isUnknown = !root.isNull});
        }
    }
}

void PointerOrigins::flowInto(const Expr* lvalue, const Expr* value)
{
    if (!value->getType()->isPointerType())
        return;
    for (const auto* holder : holdersOf(lvalue)) {
        if (holder) {
            flow(holder, value);
            continue;
        }
        // It could have been any pointer at all.
        for (auto& [other, set] : m_sets)
            merge(other, unknown);
    }
}

void PointerOrigins::addRoots(const Expr* pointer, std::vector<Root>& roots) const
{
    pointer = pointer->IgnoreParens();
    const auto* conversion = dyn_cast<CastExpr>(pointer);
    const auto* unary = dyn_cast<UnaryOperator>(pointer);
    const auto* binary = dyn_cast<BinaryOperator>(pointer);
    const auto* call = dyn_cast<CallExpr>(pointer);
    const auto* read = binary && binary->getOpcode() == BO_Assign ? nullptr
        : loadedBy(pointer)                                       ? loadedBy(pointer)
                                                                  : targetOf(pointer);

    if (read) {
        for (const auto* holder : holdersOf(read))
            roots.push_back({.expression = pointer, .holder = holder});
    } else if (isa<ImplicitValueInitExpr>(pointer) || (conversion && conversion->getCastKind() == CK_NullToPointer)) {
        roots.push_back({.expression = pointer, .isNull = true});
    } else if (conversion && conversion->getCastKind() == CK_ArrayToPointerDecay) {
        addRootsOfAddress(pointer, conversion->getSubExpr(), roots);
    } else if (conversion && conversion->getSubExpr()->getType()->isPointerType()) {
        addRoots(conversion->getSubExpr(), roots);
    } else if (unary && unary->getOpcode() == UO_AddrOf) {
        addRootsOfAddress(pointer, unary->getSubExpr(), roots);
    } else if (binary) {
        addRoots(pointerOperandOf(binary), roots);
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(pointer)) {
        addRoots(choice->getTrueExpr(), roots);
        addRoots(choice->getFalseExpr(), roots);
    } else {
        roots.push_back({.expression = pointer, .holder = call ? definitionOf(call) : nullptr});
    }
}

void PointerOrigins::addRootsOfAddress(const Expr* address, const Expr* lvalue, std::vector<Root>& roots) const
{
    lvalue = lvalue->IgnoreParens();
    const auto* container = containerOf(lvalue);
    if (container && container->isLValue())
        addRootsOfAddress(address, container, roots);
    else if (container && container->getType()->isPointerType())
        addRoots(container, roots);
    else if (const auto* variable = namedVariable(lvalue))
        roots.push_back({.expression = address, .object = Object{variable}});
    else
        roots.push_back({.expression = address});
}

/// Null stands for a holder that is not known.
std::vector<const Decl*> PointerOrigins::holdersOf(const Expr* lvalue) const
{
    if (isIn(LangAS::opencl_global, lvalue->getType()) || isIn(LangAS::opencl_constant, lvalue->getType())
        || isIn(LangAS::opencl_local, lvalue->getType()))
        return {nullptr};
    if (const auto* field = fieldOf(lvalue))
        return {field};
    if (const auto* variable = rootVariable(lvalue))
        return {variable};

    const auto* container = containerOf(lvalue->IgnoreParens());
    if (!container || !container->getType()->isPointerType())
        return {nullptr};
    std::vector<const Decl*> holders;
    for (const auto& root : rootsOf(container)) {
        const auto targets = root.object ? Set{.objects = {*root.object}} : root.holder ? of(root.holder) : unknown;
        if (targets.isUnknown)
            holders.push_back(nullptr);
        for (const auto& [variable, isPointee] : targets.objects) {
            const bool isPlain = !isPointee && variable->getType()->getBaseElementTypeUnsafe()->isPointerType();
            holders.push_back(isPlain ? variable : nullptr);
        }
    }
    return holders;
}

void PointerOrigins::merge(const Decl* holder, const Set& more)
{
    m_changed |= !m_sets.contains(holder);
    auto& set = m_sets[holder];
    m_changed |= (more.mayBeNull && !set.mayBeNull) || (more.isUnknown && !set.isUnknown);
    set.mayBeNull |= more.mayBeNull;
    set.isUnknown |= more.isUnknown;
    for (const auto& object : more.objects) {
        if (!llvm::is_contained(set.objects, object)) {
            set.objects.push_back(object);
            m_changed = true;
        }
    }
}

} // namespace leash::rewriter
