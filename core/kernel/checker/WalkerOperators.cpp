#include "core/kernel/checker/Walker.h"

namespace leash::checker {
namespace {

const Cell& laneOf(const Value& value, std::size_t lane)
{
    return value[std::min(lane, value.size() - 1)];
}

/// A vector's "true" has every bit set.
Cell asLaneTruth(const Cell& truth, Scalar type)
{
    return truth.isKnown ? Cell::ofInteger(type, -truth.bits, truth.marks) : truth;
}

Cell appliedToPointers(BinaryOperatorKind operation, const Cell& a, const Cell& b, std::int64_t stride)
{
    if (a.object != b.object)
        return Cell::unknown(mix(a.bits, b.bits), a.marks | b.marks | mark::opaque);
    const auto result = applied(operation, Scalar::Long, a, b);
    return operation == BO_Sub ? applied(BO_Div, Scalar::Long, result, Cell::ofInteger(Scalar::Long, stride)) : result;
}

/// `x + e`, `e + x`, `x - e` and `mad(a, b, x)` add to `x`. This gives the rest of them.
std::optional<std::vector<const Expr*>> addendsTo(const Expr* target, const Expr* value, const ASTContext& context)
{
    const auto isTarget = [&](const Expr* operand) { return readAlike(context, target, operand); };
    value = value->IgnoreParenImpCasts();
    if (const auto* sum = dyn_cast<BinaryOperator>(value); sum && sum->isAdditiveOp()) {
        if (isTarget(sum->getLHS()))
            return {{sum->getRHS()}};
        if (sum->getOpcode() == BO_Add && isTarget(sum->getRHS()))
            return {{sum->getLHS()}};
    }
    const auto* call = dyn_cast<CallExpr>(value);
    if ((builtinName(value) == "mad" || builtinName(value) == "fma") && isTarget(call->getArg(2)))
        return {{call->getArg(0), call->getArg(1)}};
    return std::nullopt;
}

} // namespace

Value Walker::convert(const CastExpr* conversion)
{
    const auto* operand = conversion->getSubExpr();
    const auto kind = conversion->getCastKind();
    if (kind == CK_LValueToRValue)
        return load(placeOf(operand));
    if (kind == CK_ArrayToPointerDecay) {
        const auto address = placeOf(operand, false).address;
        m_objects[address.object].isPointedTo = true;
        return {address};
    }

    auto value = valueOf(operand);
    const auto from = m_shapes.of(operand).scalar();
    const auto& shape = m_shapes.of(conversion);
    switch (kind) {
    case CK_NoOp:
    case CK_AddressSpaceConversion:
    case CK_NonAtomicToAtomic:
    case CK_AtomicToNonAtomic: return value;
    case CK_BitCast: return reinterpret(value, operand, conversion);
    case CK_NullToPointer: return {Cell{}};
    case CK_PointerToBoolean: return {truthOf(value[0], from)};
    case CK_BooleanToSignedIntegral: return {asLaneTruth(value[0], shape.scalar())};
    case CK_VectorSplat: return Value(shape.parts.size(), converted(value[0], from, shape.scalar()));
    case CK_IntegralCast:
    case CK_IntegralToBoolean:
    case CK_IntegralToFloating:
    case CK_FloatingCast:
    case CK_FloatingToBoolean:
    case CK_FloatingToIntegral:
        for (auto& cell : value)
            cell = m_numbers.convert(now(conversion), cell, from, shape.scalar());
        return value;
    default: return unknownValue(conversion, mix(value[0].bits, value[0].object), value[0].marks | mark::opaque);
    }
}

Value Walker::reinterpret(const Value& value, const Expr* from, const Expr* to)
{
    Object bytes({});
    const auto& parts = m_shapes.of(from).parts;
    for (std::size_t i = 0; i < parts.size(); ++i)
        bytes.write(parts[i].offset, parts[i].scalar, value[i]);
    Value result;
    for (const auto& [type, offset] : m_shapes.of(to).parts)
        result.push_back(bytes.read(offset, type));
    return result;
}

Value Walker::unary(const UnaryOperator* expression)
{
    const auto* operand = expression->getSubExpr();
    if (expression->isIncrementDecrementOp())
        return update(expression, operand, expression->isIncrementOp() ? BO_Add : BO_Sub, nullptr);
    if (expression->getOpcode() == UO_AddrOf) {
        const auto address = placeOf(operand, false).address;
        m_objects[address.object].isPointedTo = true;
        return {address};
    }
    if (expression->getOpcode() == UO_Deref)
        return unknownValue(expression, valueOf(operand)[0].bits, mark::opaque);

    auto value = valueOf(operand);
    const auto& shape = m_shapes.of(operand);
    const auto type = shape.scalar();
    for (auto& cell : value) {
        if (expression->getOpcode() == UO_Minus)
            cell = applied(BO_Mul, type, cell, isReal(type) ? Cell::ofReal(type, -1) : Cell::ofInteger(type, -1));
        if (expression->getOpcode() == UO_Not)
            cell = applied(BO_Xor, type, cell, Cell::ofInteger(type, -1));
        if (expression->getOpcode() != UO_LNot)
            continue;
        cell = applied(BO_EQ, Scalar::Int, truthOf(cell, type), {});
        if (shape.isVector)
            cell = asLaneTruth(cell, m_shapes.of(expression).scalar());
    }
    return value;
}

Value Walker::binary(const BinaryOperator* expression)
{
    const auto* left = expression->getLHS();
    const auto* right = expression->getRHS();
    const auto operation = expression->getOpcode();
    if (expression->isLogicalOp())
        return logical(expression);
    if (expression->isCompoundAssignmentOp())
        return update(expression, left, BinaryOperator::getOpForCompoundAssignment(operation), right);
    if (operation == BO_Assign) {
        const auto value = valueOf(right);
        const auto place = placeOf(left);
        const auto type = m_shapes.of(left).scalar();
        const auto addends = type == Scalar::Float ? addendsTo(left, right, m_context) : std::nullopt;
        if (addends) {
            const llvm::SaveAndRestore trying(m_isTrying, true);
            const bool isPlain = addends->size() == 1 && !addends->front()->HasSideEffects(m_context);
            const auto addend = isPlain
                ? converted(valueOf(addends->front())[0], m_shapes.of(addends->front()).scalar(), type)
                : Cell::unknown(0, 0);
            m_numbers.add({expression, path().certainty, m_walk.steps},
                          {left, addends->front(), place.address, type, m_objects[place.address.object].assignedAt},
                          addend);
        }
        store(place, value, addends.has_value());
        return value;
    }

    const auto a = valueOf(left);
    auto b = valueOf(right);
    if (operation == BO_Comma)
        return b;
    const auto strideOf = [&](const Expr* pointer) { return m_shapes.of(pointer->getType()->getPointeeType()).size; };
    if (right->getType()->isPointerType() && !left->getType()->isPointerType())
        return {advanced(b[0], a[0], strideOf(right), expression)};
    if (right->getType()->isPointerType()) {
        const bool testsForNull = expression->isEqualityOp() && b[0].object == 0 && b[0].isSameAs({});
        return {testsForNull ? applied(operation, Scalar::Int, truthOf(a[0], Scalar::Long), {})
                             : appliedToPointers(operation, a[0], b[0], strideOf(right))};
    }

    auto value = compute(expression, operation, left->getType(), a, b);
    if (expression->isComparisonOp() && m_shapes.of(left).isVector) {
        for (auto& cell : value)
            cell = asLaneTruth(cell, m_shapes.of(expression).scalar());
    }
    return value;
}

Value Walker::compute(const Expr* site, BinaryOperatorKind operation, QualType type, const Value& a, const Value& b)
{
    if (type->isPointerType()) {
        const auto stride = m_shapes.of(type->getPointeeType()).size;
        return {advanced(a[0], b[0], operation == BO_Sub ? -stride : stride, site)};
    }
    const auto& shape = m_shapes.of(type);
    const bool divides = (operation == BO_Div || operation == BO_Rem) && !isReal(shape.scalar());
    const auto moment = now(site);
    count(1);
    Value value;
    for (std::size_t lane = 0; lane < shape.parts.size(); ++lane) {
        value.push_back(m_numbers.apply(moment, operation, shape.scalar(), laneOf(a, lane), laneOf(b, lane)));
        if (divides && laneOf(b, lane).isSameAs({}))
            value.back().marks |= m_undefined.ofDivision(moment, shape.isVector || m_isSelecting);
    }
    return value;
}

Cell Walker::advanced(const Cell& pointer, const Cell& index, std::int64_t stride, const Expr* site)
{
    auto address = applied(
        BO_Add, Scalar::Long, pointer,
        applied(BO_Mul, Scalar::Long, m_numbers.asIndex(now(site), index), Cell::ofInteger(Scalar::Long, stride)));
    address.object = pointer.object;
    return address;
}

Value Walker::logical(const BinaryOperator* expression)
{
    const bool isAnd = expression->getOpcode() == BO_LAnd;
    if (m_shapes.of(expression).isVector) {
        auto a = valueOf(expression->getLHS());
        const auto b = valueOf(expression->getRHS());
        const auto type = m_shapes.of(expression->getLHS()).scalar();
        for (std::size_t lane = 0; lane < a.size(); ++lane) {
            a[lane] = asLaneTruth(
                applied(isAnd ? BO_And : BO_Or, Scalar::Int, truthOf(a[lane], type), truthOf(laneOf(b, lane), type)),
                m_shapes.of(expression).scalar());
        }
        return a;
    }

    const auto a = truthOf(expression->getLHS());
    if (a.isKnown && a.bits != isAnd)
        return {a};
    Cell b;
    const auto evaluate = [&] {
        b = truthOf(expression->getRHS());
        return Flow::Normal;
    };
    a.isKnown ? evaluate() : either(a, evaluate, [] { return Flow::Normal; });
    if (a.isKnown || (b.isKnown && b.bits != isAnd))
        return {b};
    return {b.isKnown ? a : Cell::unknown(mix(a.bits, b.bits), a.marks | (b.marks & ~mark::undefined))};
}

/// A compound assignment or, without an operand, an increment or a decrement.
Value Walker::update(const Expr* expression, const Expr* target, BinaryOperatorKind operation, const Expr* operand)
{
    const auto* assignment = dyn_cast<CompoundAssignOperator>(expression);
    const auto own = m_shapes.of(target).scalar();
    const auto type = assignment ? assignment->getComputationLHSType() : target->getType();
    const auto common = m_shapes.of(type).scalar();
    const auto amount = operand ? valueOf(operand) : Value{isReal(own) ? Cell::ofReal(own, 1) : Cell{1}};
    const auto place = placeOf(target);
    const auto old = load(place);

    const bool isPointer = type->isPointerType();
    const bool adds = (operation == BO_Add || operation == BO_Sub) && !isPointer;
    auto value = old;
    for (auto& cell : value)
        cell = isPointer ? cell : converted(cell, own, common);
    value = compute(expression, operation, type, value, amount);
    for (auto& cell : value)
        cell = isPointer ? cell : converted(cell, common, own);
    if (adds) {
        m_numbers.add(now(expression),
                      {target, operand, place.address, own, m_objects[place.address.object].assignedAt},
                      converted(amount[0], common, own));
    }
    store(place, value, adds);
    return assignment || cast<UnaryOperator>(expression)->isPrefix() ? value : old;
}

Value Walker::choose(const AbstractConditionalOperator* expression)
{
    const bool isByLane = m_shapes.of(expression->getCond()).isVector;
    auto conditions = isByLane ? valueOf(expression->getCond()) : Value{truthOf(expression->getCond())};
    if (!isByLane && conditions[0].isKnown) {
        auto value = valueOf(conditions[0].bits != 0 ? expression->getTrueExpr() : expression->getFalseExpr());
        for (auto& cell : value)
            cell.marks |= conditions[0].marks & mark::varies;
        return value;
    }

    Value a;
    Value b;
    const llvm::SaveAndRestore selecting(m_isSelecting, m_isSelecting || isByLane);
    const auto into = [&](Value& value, const Expr* operand) {
        value = valueOf(operand);
        return Flow::Normal;
    };
    either(
        isByLane ? Cell::unknown(0, 0) : conditions[0], [&] { return into(a, expression->getTrueExpr()); },
        [&] { return into(b, expression->getFalseExpr()); });
    Value value;
    for (std::size_t lane = 0; lane < m_shapes.of(expression).parts.size(); ++lane) {
        const auto& condition = laneOf(conditions, lane);
        const auto& ifTrue = laneOf(a, lane);
        const auto& ifFalse = laneOf(b, lane);
        const Marks ofSides = ((ifTrue.marks | ifFalse.marks) & ~mark::undefined) | (ifTrue.marks & ifFalse.marks);
        if (condition.isKnown)
            value.push_back(static_cast<std::int64_t>(condition.bits) < 0 ? ifTrue : ifFalse);
        else
            value.push_back(Cell::unknown(mix(condition.bits, mix(ifTrue.bits, ifFalse.bits)),
                                          condition.marks | ofSides | mark::opaque));
    }
    return value;
}

} // namespace leash::checker
