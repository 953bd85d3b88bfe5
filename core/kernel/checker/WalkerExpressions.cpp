#include "core/kernel/checker/Walker.h"

namespace leash::checker {
namespace {

bool isPeriodic(const Expr* test)
{
    return findIn<BinaryOperator>(
        test, [](const BinaryOperator* part) { return part->getOpcode() == BO_Rem || part->getOpcode() == BO_And; });
}

} // namespace

Value Walker::valueOf(const Expr* expression)
{
    step();
    expression = expression->IgnoreParens();
    if (expression->isGLValue())
        return load(placeOf(expression));

    switch (expression->getStmtClass()) {
    case Stmt::IntegerLiteralClass:
        return {Cell::ofInteger(m_shapes.of(expression).scalar(),
                                cast<IntegerLiteral>(expression)->getValue().getZExtValue())};
    case Stmt::FloatingLiteralClass:
        return {Cell::ofReal(m_shapes.of(expression).scalar(),
                             cast<FloatingLiteral>(expression)->getValueAsApproximateDouble())};
    case Stmt::ImplicitCastExprClass:
    case Stmt::CStyleCastExprClass: return convert(cast<CastExpr>(expression));
    case Stmt::UnaryOperatorClass: return unary(cast<UnaryOperator>(expression));
    case Stmt::BinaryOperatorClass:
    case Stmt::CompoundAssignOperatorClass: return binary(cast<BinaryOperator>(expression));
    case Stmt::ConditionalOperatorClass: return choose(cast<ConditionalOperator>(expression));
    case Stmt::ConstantExprClass: return valueOf(cast<ConstantExpr>(expression)->getSubExpr());
    case Stmt::MemberExprClass:
    case Stmt::ArraySubscriptExprClass:
    case Stmt::ExtVectorElementExprClass:
    case Stmt::CompoundLiteralExprClass: return load(placeOf(expression));
    case Stmt::AsTypeExprClass: {
        const auto* operand = cast<AsTypeExpr>(expression)->getSrcExpr();
        return reinterpret(valueOf(operand), operand, expression);
    }
    case Stmt::CallExprClass: {
        const auto* callee = definitionOf(cast<CallExpr>(expression));
        return callee ? call(cast<CallExpr>(expression), callee) : builtin(cast<CallExpr>(expression));
    }
    case Stmt::InitListExprClass: {
        Value lanes;
        for (const auto* part : cast<InitListExpr>(expression)->inits())
            llvm::append_range(lanes, valueOf(part));
        lanes.resize(m_shapes.of(expression).parts.size());
        return lanes;
    }
    case Stmt::ImplicitValueInitExprClass: return Value(m_shapes.of(expression).parts.size());
    case Stmt::StmtExprClass: {
        const auto* block = cast<StmtExpr>(expression)->getSubStmt();
        for (const auto* statement : block->body()) {
            if (statement == block->body_back() && isa<Expr>(statement))
                return valueOf(cast<Expr>(statement));
            if (run(statement) != Flow::Normal)
                throw Stop();
        }
        return unknownValue(expression, 0, 0);
    }
    default:
        if (const auto number = constantValue(m_context, expression))
            return {Cell::ofInteger(m_shapes.of(expression).scalar(), *number)};
        if (expression->HasSideEffects(m_context))
            throw Stop();
        return unknownValue(expression, symbolOf(expression), mark::opaque);
    }
}

/// The value that an expression without side effects would have, if no other work-item had stored anything meanwhile.
Cell Walker::tryOut(const Expr* expression)
{
    const llvm::SaveAndRestore trying(m_isTrying, true);
    return valueOf(expression)[0];
}

/// An array's elements lie wherever it does, even in a packed struct, and the compiler knows that.
Cell Walker::targetOfPointer(const Expr* pointer, const Cell& address, const Expr* site, bool isAccessed)
{
    if (isAccessed && !pointer->IgnoreParenImpCasts()->getType()->isArrayType())
        checkAlignment(address, pointer->getType()->getPointeeType(), site);
    return address;
}

Walker::Place Walker::placeOf(const Expr* expression, bool isAccessed)
{
    expression = expression->IgnoreParens();
    if (const auto* name = dyn_cast<DeclRefExpr>(expression); name && isa<VarDecl>(name->getDecl()))
        return {{.object = objectOf(cast<VarDecl>(name->getDecl()))}, expression};
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression)) {
        const auto* base = element->getBase();
        const bool isPointer = base->getType()->isPointerType();
        const auto start = isPointer ? valueOf(base)[0] : placeOf(base, isAccessed).address;
        const auto address = advanced(start, valueOf(element->getIdx())[0], m_shapes.of(element).size, element);
        return {targetOfPointer(base, address, expression, isAccessed && isPointer), expression};
    }
    if (const auto* member = dyn_cast<MemberExpr>(expression)) {
        const auto* base = member->getBase();
        auto address = member->isArrow() ? targetOfPointer(base, valueOf(base)[0], expression, isAccessed)
                                         : placeOf(base, isAccessed).address;
        address.bits += m_context.getFieldOffset(member->getMemberDecl()) / 8;
        return {address, expression};
    }
    if (const auto* lanes = dyn_cast<ExtVectorElementExpr>(expression))
        return lanesOf(lanes);
    if (const auto* unary = dyn_cast<UnaryOperator>(expression); unary && unary->getOpcode() == UO_Deref)
        return {targetOfPointer(unary->getSubExpr(), valueOf(unary->getSubExpr())[0], unary, isAccessed), expression};
    if (expression->isPRValue() || isa<CompoundLiteralExpr, StringLiteral>(expression))
        return {{.object = temporaryFor(expression)}, expression};
    if (const auto* conversion = dyn_cast<CastExpr>(expression))
        return {placeOf(conversion->getSubExpr(), isAccessed).address, expression};
    if (expression->HasSideEffects(m_context))
        throw Stop();
    return {Cell::unknown(symbolOf(expression), mark::opaque), expression};
}

Walker::Place Walker::lanesOf(const ExtVectorElementExpr* expression)
{
    const auto* vector = expression->getBase();
    const auto base =
        expression->isArrow() ? Place{targetOfPointer(vector, valueOf(vector)[0], expression, true)} : placeOf(vector);
    const auto type = m_shapes.of(expression).scalar();
    llvm::SmallVector<std::uint32_t> chosen;
    expression->getEncodedElementAccess(chosen);

    Place place{base.address, expression};
    for (const std::size_t lane : chosen)
        place.lanes.push_back(lane < base.lanes.size() ? base.lanes[lane] : Component{type, lane * widthOf(type) / 8});
    return place;
}

Value Walker::unknownValue(const Expr* expression, std::uint64_t symbol, unsigned marks)
{
    Value value;
    for (std::size_t i = 0; i < m_shapes.of(expression).parts.size(); ++i)
        value.push_back(Cell::unknown(mix(symbol, i), marks));
    return value;
}

Cell Walker::truthOf(const Cell& cell, Scalar type) const
{
    if (cell.object == 0)
        return converted(cell, type, Scalar::Bool);
    // A buffer whose size is not known may be null.
    return describe(cell.object).size ? Cell{1} : Cell::unknown(cell.object, mark::opaque);
}

Cell Walker::truthOf(const Expr* condition)
{
    const auto truth = truthOf(valueOf(condition)[0], m_shapes.of(condition).scalar());
    m_walk.isUniform &= truth.isKnown && !truth.has(mark::varies | mark::data);
    const auto* test = dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
    if (truth.has(mark::varies) && !(test && test->isLogicalOp())) {
        m_branch = condition;
        m_hasTestedIndex = truth.isIndex() && !(test && (!test->isRelationalOp() || isPeriodic(test)));
    }
    return truth;
}

Cell Walker::branchOn(const Expr* condition)
{
    const auto truth = truthOf(condition);
    if (truth.has(mark::undefined))
        m_undefined.use(now(condition), truth.marks, UndefinedValues::Use::Branch);
    return truth;
}

} // namespace leash::checker
