#include "core/kernel/rewriter/CountedLoop.h"

namespace leash::rewriter {
namespace {

using Motion = CountedLoop::Motion;

void addOperands(const Expr* expression, BinaryOperatorKind joint, std::vector<const Expr*>& operands)
{
    const auto* binary = dyn_cast<BinaryOperator>(expression->IgnoreParenImpCasts());
    if (!binary || binary->getOpcode() != joint) {
        operands.push_back(expression->IgnoreParenImpCasts());
        return;
    }
    addOperands(binary->getLHS(), joint, operands);
    addOperands(binary->getRHS(), joint, operands);
}

/// The expressions that every full iteration runs exactly once.
std::vector<const Expr*> certainSteps(const Loop& loop)
{
    std::vector<const Expr*> steps;
    if (loop.step)
        addOperands(loop.step, BO_Comma, steps);
    const auto* block = dyn_cast<CompoundStmt>(loop.body);
    if (ownContinue(loop.body))
        return steps;
    if (const auto* only = dyn_cast<Expr>(loop.body))
        addOperands(only, BO_Comma, steps);
    if (!block)
        return steps;
    for (const auto* statement : llvm::reverse(block->body())) {
        // A jump could land after the step.
        if (findAny<LabelStmt>(statement))
            break;
        if (const auto* expression = dyn_cast<Expr>(statement))
            addOperands(expression, BO_Comma, steps);
    }
    return steps;
}

bool readMotion(const Expr* step, const ASTContext& context, CountedLoop& counted)
{
    if (const auto* unary = dyn_cast<UnaryOperator>(step)) {
        counted.motion = unary->isIncrementOp() ? Motion::Adds : Motion::Subtracts;
        return true;
    }
    const auto* binary = cast<BinaryOperator>(step);
    if (binary->getOpcode() == BO_Assign) {
        binary = dyn_cast<BinaryOperator>(binary->getRHS()->IgnoreParenImpCasts());
        if (!binary || binary->isAssignmentOp() || namedVariable(binary->getLHS()) != counted.counter)
            return false;
    }
    counted.stride = binary->getRHS();
    if (!counted.stride->getType()->isIntegerType())
        return false;

    const auto factor = constantValue(context, counted.stride).value_or(0);
    const auto operation = binary->isCompoundAssignmentOp()
        ? BinaryOperator::getOpForCompoundAssignment(binary->getOpcode())
        : binary->getOpcode();
    switch (operation) {
    case BO_Add: counted.motion = Motion::Adds; return true;
    case BO_Sub: counted.motion = Motion::Subtracts; return true;
    case BO_Shl: counted.motion = Motion::Doubles; return factor >= 1 && factor <= 8;
    case BO_Mul: counted.motion = Motion::Doubles; return factor >= 2 && factor <= 256;
    case BO_Shr: counted.motion = Motion::Halves; return factor >= 1 && factor < 32;
    case BO_Div: counted.motion = Motion::Halves; return factor >= 2;
    default: return false;
    }
}

bool movesTowardsBound(const CountedLoop& counted, const ASTContext& context)
{
    if (counted.relation != BO_NE)
        return counted.rises() == (counted.relation == BO_LT || counted.relation == BO_LE);
    const bool sameWidth =
        context.getTypeSize(counted.counter->getType()) == context.getTypeSize(counted.bound->getType());
    if (counted.motion == Motion::Halves)
        return counted.counter->getType()->isUnsignedIntegerType() && constantValue(context, counted.bound) == 0;
    return counted.isLinear() && sameWidth && (!counted.stride || constantValue(context, counted.stride) == 1);
}

const Expr* valueGivenBy(const Stmt* statement, const VarDecl* counter)
{
    if (llvm::is_contained(variablesOf(statement), counter))
        return counter->getInit();
    std::vector<const Expr*> parts;
    if (const auto* expression = dyn_cast<Expr>(statement))
        addOperands(expression, BO_Comma, parts);
    for (const auto* part : parts) {
        const auto* assignment = dyn_cast<BinaryOperator>(part);
        if (assignment && assignment->getOpcode() == BO_Assign && namedVariable(assignment->getLHS()) == counter)
            return assignment->getRHS();
    }
    return nullptr;
}

/// A `short` counter is as good as an `int` for counting only while the bound is a constant within its reach.
bool canReachBound(const CountedLoop& counted, const ASTContext& context)
{
    const auto type = counted.counter->getType();
    if (!context.isPromotableIntegerType(type))
        return true;
    const auto bound = constantValue(context, counted.bound);
    const auto stride = counted.stride ? constantValue(context, counted.stride) : 1;
    const auto largest = (std::int64_t{1} << (context.getIntWidth(type) - type->isSignedIntegerType())) - 1;
    return counted.motion == Motion::Adds && counted.relation != BO_NE
        && counted.bound->getType()->isSignedIntegerType() && bound && stride && *bound <= largest - *stride;
}

/// Once the loop has begun, that is.
bool holdsStill(const Expr* expression, const Loop& loop, const Variables& variables)
{
    return variables.isRepeatable(expression, [&](const VarDecl* variable) {
        return !variables.escapes(variable)
            && countWrites(loop.statement, variable) == countWrites(loop.init, variable);
    });
}

std::optional<CountedLoop> countedBy(const BinaryOperator* test, bool counterIsLeft, const Loop& loop,
                                     const Variables& variables)
{
    CountedLoop counted{.counter = namedVariable(counterIsLeft ? test->getLHS() : test->getRHS()),
                        .test = test,
                        .relation =
                            counterIsLeft ? test->getOpcode() : BinaryOperator::reverseComparisonOp(test->getOpcode()),
                        .bound = counterIsLeft ? test->getRHS() : test->getLHS()};
    const auto* counter = counted.counter;
    if (!counter || !isPrivate(counter) || variables.escapes(counter) || !counter->getType()->isIntegerType()
        || !counted.bound->getType()->isIntegerType() || !holdsStill(counted.bound, loop, variables)
        || countWrites(loop.statement, counter) != 1 + countWrites(loop.init, counter))
        return std::nullopt;

    const auto steps = certainSteps(loop);
    const auto step = llvm::find_if(steps, [&](const Expr* candidate) {
        return targetOf(candidate) && namedVariable(targetOf(candidate)) == counter;
    });
    const auto& context = variables.context();
    if (step == steps.end() || !readMotion(*step, context, counted) || !movesTowardsBound(counted, context)
        || !canReachBound(counted, context) || (counted.stride && !holdsStill(counted.stride, loop, variables)))
        return std::nullopt;
    counted.start = startOf(loop, counter, variables);
    return counted;
}

} // namespace

std::vector<const Expr*> operandsOf(const Expr* expression, BinaryOperatorKind joint)
{
    std::vector<const Expr*> operands;
    addOperands(expression, joint, operands);
    return operands;
}

const Expr* startOf(const Loop& loop, const VarDecl* counter, const Variables& variables)
{
    std::vector<const Stmt*> before;
    if (const auto* block = dyn_cast_or_null<CompoundStmt>(variables.parentOf(loop.statement)))
        before.assign(block->body_begin(), llvm::find(block->body(), loop.statement));
    before.push_back(loop.init);

    for (const auto* statement : llvm::reverse(before)) {
        if (findAny<LabelStmt, SwitchCase>(statement))
            return nullptr;
        if (const auto writes = countWrites(statement, counter))
            return writes == 1 ? valueGivenBy(statement, counter) : nullptr;
    }
    return nullptr;
}

std::optional<CountedLoop> CountedLoop::of(const Loop& loop, const Variables& variables)
{
    if (!loop.condition)
        return std::nullopt;
    for (const auto* conjunct : operandsOf(loop.condition, BO_LAnd)) {
        const auto* test = dyn_cast<BinaryOperator>(conjunct);
        if (!test || !(test->isRelationalOp() || test->getOpcode() == BO_NE))
            continue;
        for (const bool counterIsLeft : {true, false}) {
            if (auto counted = countedBy(test, counterIsLeft, loop, variables))
                return counted;
        }
    }
    return std::nullopt;
}

} // namespace leash::rewriter
