#include "core/kernel/rewriter/Values.h"

#include <cmath>

namespace leash::rewriter {
namespace {

/// Generated code can have chains of thousands of assignments, none of which bounds a loop.
constexpr int mostSteps = 600;

bool isNumber(QualType type)
{
    return type->isIntegerType() || type->isRealFloatingType();
}

Formula fittedTo(const ASTContext& context, QualType type, Formula value)
{
    if (!type->isUnsignedIntegerType())
        return value;
    return {Kind::Unsigned, std::exp2(context.getIntWidth(type)), {std::move(value)}};
}

Formula anyOf(const ASTContext& context, QualType type)
{
    const unsigned bits = type->isIntegerType() ? context.getIntWidth(type) : 64;
    return fittedTo(context, type, {Kind::Unknown, static_cast<double>(bits)});
}

Formula eitherOf(Formula a, Formula b)
{
    return a == b && isOneValue(a) ? a : Formula::of(Kind::Either, std::move(a), std::move(b));
}

/// The value that a variable is given at one place, so that it is known again wherever it is used.
Formula named(const void* place, const VarDecl* variable, Formula value)
{
    if (isOneValue(value))
        return value;
    const std::size_t name = llvm::hash_combine(place, variable);
    return {Kind::Named, static_cast<double>(name >> 12), {std::move(value)}};
}

bool hasUnknown(const Formula& formula)
{
    return formula.kind == Kind::Unknown || llvm::any_of(formula.operands, hasUnknown);
}

} // namespace

Values::Values(const FunctionDecl* function, const Variables& variables, Parameters parameters)
    : m_function(function)
    , m_variables(variables)
    , m_parameters(std::move(parameters))
{
}

Formula Values::of(const Expr* expression)
{
    m_stepsLeft = mostSteps;
    return evaluate(expression);
}

Formula Values::atStartOf(const Loop& loop, const VarDecl* variable)
{
    m_stepsLeft = mostSteps;
    return loop.init ? after(loop.init, variable) : before(loop.statement, variable);
}

void Values::setCounter(const Loop& loop, const VarDecl* counter, Formula range)
{
    m_counters[{loop.statement, counter}] = named(loop.statement, counter, std::move(range));
}

std::optional<Formula> Values::leastOf(const VarDecl* variable)
{
    std::optional<Formula> least;
    bool isKnown = !isa<ParmVarDecl>(variable);
    forEachAssignment(m_function->getBody(), [&](const VarDecl* target, const Expr* value) {
        if (target != variable || !isKnown)
            return;
        const auto* unary = dyn_cast<UnaryOperator>(value);
        const auto* sum = dyn_cast<BinaryOperator>(value->IgnoreParenImpCasts());
        if (unary && unary->isIncrementOp() && namedVariable(unary->getSubExpr()) == variable)
            return;
        if (sum && (sum->getOpcode() == BO_Add || sum->getOpcode() == BO_AddAssign)
            && namedVariable(sum->getLHS()) == variable) {
            isKnown = of(sum->getRHS()).bounds({}).least >= 0;
            return;
        }
        const auto set = of(value);
        isKnown = !hasUnknown(set);
        least = least ? Formula::of(Kind::Least, *least, set) : set;
    });
    return isKnown ? least : std::nullopt;
}

Formula Values::evaluate(const Expr* expression)
{
    const auto& context = m_variables.context();
    expression = expression->IgnoreParens();
    const auto type = expression->getType();
    if (!isNumber(type) || --m_stepsLeft < 0)
        return anyOf(context, type);
    if (const auto number = type->isIntegerType() ? constantValue(context, expression) : std::nullopt)
        return Formula::constant(static_cast<double>(*number));

    std::optional<Formula> value;
    if (const auto* literal = dyn_cast<FloatingLiteral>(expression)) {
        value = Formula::constant(literal->getValueAsApproximateDouble());
    } else if (const auto* conversion = dyn_cast<CastExpr>(expression)) {
        value = evaluate(conversion->getSubExpr());
        if (conversion->getCastKind() == CK_LValueToRValue)
            return *value;
        if (conversion->getCastKind() == CK_FloatingToIntegral)
            value = Formula::of(Kind::Quotient, *value, Formula::constant(1));
    } else if (const auto* variable = namedVariable(expression)) {
        if (!isPrivate(variable) || (m_variables.escapes(variable) && !m_variables.isFixed(variable)))
            return anyOf(context, type);
        return m_variables.isFixed(variable) && variable->hasInit()
            ? named(nullptr, variable, evaluate(variable->getInit()))
            : before(expression, variable);
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
        value = ofChoice(choice);
    } else if (const auto* call = dyn_cast<CallExpr>(expression)) {
        value = ofCall(call);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(expression); unary && unary->getOpcode() == UO_Minus) {
        value = Formula::of(Kind::Difference, Formula::constant(0), evaluate(unary->getSubExpr()));
    } else if (const auto* binary = dyn_cast<BinaryOperator>(expression); binary && !binary->isAssignmentOp()) {
        value = ofOperation(binary->getOpcode(), evaluate(binary->getLHS()), binary->getRHS(), type);
    }
    return value ? fittedTo(context, type, std::move(*value)) : anyOf(context, type);
}

std::optional<Formula> Values::ofOperation(BinaryOperatorKind operation, Formula left, const Expr* right, QualType type)
{
    const auto with = [&](Kind kind, Formula other) { return Formula::of(kind, std::move(left), std::move(other)); };
    const auto known =
        right->getType()->isIntegerType() ? constantValue(m_variables.context(), right).value_or(-1) : -1;
    const auto power = Formula::constant(std::exp2(static_cast<double>(known)));
    switch (operation) {
    case BO_Add: return with(Kind::Sum, evaluate(right));
    case BO_Sub: return with(Kind::Difference, evaluate(right));
    case BO_Mul: return with(Kind::Product, evaluate(right));
    case BO_Rem: return with(Kind::Remainder, evaluate(right));
    case BO_Shl: return known >= 0 ? std::optional(with(Kind::Product, power)) : std::nullopt;
    case BO_Shr: return known >= 0 ? std::optional(with(Kind::Quotient, power)) : std::nullopt;
    case BO_Div: {
        if (type->isIntegerType())
            return with(Kind::Quotient, evaluate(right));
        // A quotient is a whole number, so that of floats is taken in small parts.
        constexpr double parts = 0x1p24;
        const auto inParts =
            Formula::of(Kind::Quotient, with(Kind::Product, Formula::constant(parts)), evaluate(right));
        return Formula::of(Kind::Product, inParts, Formula::constant(1 / parts));
    }
    case BO_And:
        if (known >= 0)
            return eitherOf(Formula::constant(0), Formula::constant(static_cast<double>(known)));
        return std::nullopt;
    default:
        if (BinaryOperator::isComparisonOp(operation) || BinaryOperator::isLogicalOp(operation))
            return eitherOf(Formula::constant(0), Formula::constant(1));
        return std::nullopt;
    }
}

std::optional<Formula> Values::ofChoice(const ConditionalOperator* choice)
{
    auto first = evaluate(choice->getTrueExpr());
    auto second = evaluate(choice->getFalseExpr());
    // This is how macros find the lesser of two.
    if (const auto* test = dyn_cast<BinaryOperator>(choice->getCond()->IgnoreParenImpCasts());
        test && test->isRelationalOp() && isOneValue(first) && isOneValue(second)) {
        const auto left = evaluate(test->getLHS());
        const auto right = evaluate(test->getRHS());
        const bool isLess = test->getOpcode() == BO_LT || test->getOpcode() == BO_LE;
        if ((left == first && right == second) || (left == second && right == first))
            return Formula::of(isLess == (left == first) ? Kind::Least : Kind::Greatest, left, right);
    }
    return eitherOf(std::move(first), std::move(second));
}

std::optional<Formula> Values::ofCall(const CallExpr* call)
{
    static const std::map<StringRef, Kind> ofWorkItem{
        {"get_global_id", Kind::GlobalId},     {"get_local_id", Kind::LocalId},     {"get_group_id", Kind::GroupId},
        {"get_global_size", Kind::GlobalSize}, {"get_local_size", Kind::LocalSize}, {"get_num_groups", Kind::Groups},
        {"get_global_offset", Kind::Offset}};
    const auto name = builtinName(call);
    const auto isAny = [&](std::initializer_list<StringRef> names) { return llvm::is_contained(names, name); };
    const auto argument = [&](unsigned position) { return evaluate(call->getArg(position)); };
    const auto ofBoth = [&](Kind kind) { return Formula::of(kind, argument(0), argument(1)); };

    if (const auto kind = ofWorkItem.find(name); kind != ofWorkItem.end()) {
        const auto dimension = constantValue(m_variables.context(), call->getArg(0)).value_or(3);
        return dimension < 3 ? std::optional(Formula{kind->second, static_cast<double>(dimension)}) : std::nullopt;
    }
    if (name == "get_work_dim")
        return eitherOf(Formula::constant(1), Formula::constant(3));
    if (isAny({"min", "fmin"}))
        return ofBoth(Kind::Least);
    if (isAny({"max", "fmax"}))
        return ofBoth(Kind::Greatest);
    if (name == "clamp")
        return Formula::of(Kind::Least, ofBoth(Kind::Greatest), argument(2));
    if (name == "mul24")
        return ofBoth(Kind::Product);
    if (isAny({"mad24", "mad", "fma"}))
        return Formula::of(Kind::Sum, ofBoth(Kind::Product), argument(2));
    if (isAny({"abs", "fabs"}))
        return Formula::of(Kind::Greatest, argument(0),
                           Formula::of(Kind::Difference, Formula::constant(0), argument(0)));
    if (isAny({"ceil", "floor", "round", "rint", "trunc"}) || (name.starts_with("convert_") && !name.contains("_sat")))
        return Formula::of(Kind::Sum, argument(0), eitherOf(Formula::constant(-1), Formula::constant(1)));
    return std::nullopt;
}

Formula Values::unknownFrom(const Stmt* place, const VarDecl* variable) const
{
    return named(place, variable, anyOf(m_variables.context(), variable->getType()));
}

Formula Values::before(const Stmt* place, const VarDecl* variable)
{
    const auto* parent = m_variables.parentOf(place);
    if (!parent || m_variables.isFixed(variable)) {
        if (variable->hasInit() && --m_stepsLeft >= 0)
            return named(nullptr, variable, evaluate(variable->getInit()));
        const auto given = m_parameters.find(variable);
        return given == m_parameters.end() ? unknownFrom(nullptr, variable) : named(nullptr, variable, given->second);
    }
    if (--m_stepsLeft < 0)
        return anyOf(m_variables.context(), variable->getType());

    if (const auto* block = dyn_cast<CompoundStmt>(parent)) {
        const llvm::ArrayRef earlier(block->body_begin(), llvm::find(block->body(), place));
        for (const auto* statement : llvm::reverse(earlier)) {
            if (countWrites(statement, variable) > 0 || isa<SwitchCase>(statement) || findAny<LabelStmt>(statement))
                return after(statement, variable);
        }
        return before(parent, variable);
    }
    if (const auto loop = Loop::of(parent); loop && place != loop->init) {
        if (countWrites(parent, variable) == countWrites(loop->init, variable))
            return loop->init ? after(loop->init, variable) : before(parent, variable);
        const auto counter = m_counters.find({parent, variable});
        return counter == m_counters.end() ? anyOf(m_variables.context(), variable->getType()) : counter->second;
    }
    if (isa<LabelStmt, SwitchCase>(parent))
        return onEntering(parent, variable);
    if (llvm::is_contained(variablesOf(parent), variable))
        return variable->hasInit() ? named(parent, variable, evaluate(variable->getInit()))
                                   : unknownFrom(parent, variable);

    // What else is left is an expression, or the head of a statement, whose earlier parts may have changed it.
    for (const auto* part : parent->children()) {
        const auto* branch = dyn_cast<IfStmt>(parent);
        const auto* comma = dyn_cast<BinaryOperator>(parent);
        if (part == place && (!isa<Expr>(parent) || (comma && comma->isCommaOp())))
            break;
        if (part == place || (branch && part != branch->getCond()) || countWrites(part, variable) == 0)
            continue;
        return comma && comma->isCommaOp() ? after(part, variable) : anyOf(m_variables.context(), variable->getType());
    }
    return before(parent, variable);
}

Formula Values::onEntering(const Stmt* place, const VarDecl* variable)
{
    const auto* label = dyn_cast<LabelStmt>(place);
    if (!label)
        return unknownFrom(place, variable);
    auto value = before(label, variable);
    forEach<GotoStmt>(m_function->getBody(), [&](const GotoStmt* jump) {
        if (jump->getLabel() == label->getDecl())
            value = eitherOf(std::move(value), before(jump, variable));
    });
    return named(place, variable, std::move(value));
}

Formula Values::after(const Stmt* statement, const VarDecl* variable)
{
    if (const auto* label = dyn_cast<LabelStmt>(statement))
        return after(label->getSubStmt(), variable);
    if (const auto* block = dyn_cast<CompoundStmt>(statement); block && !block->body_empty())
        return after(block->body_back(), variable);
    if (isa<SwitchCase>(statement) || --m_stepsLeft < 0)
        return unknownFrom(statement, variable);
    if (const auto* branch = dyn_cast<IfStmt>(statement)) {
        auto otherwise = after(branch->getElse() ? branch->getElse() : branch->getCond(), variable);
        return named(statement, variable, eitherOf(after(branch->getThen(), variable), std::move(otherwise)));
    }
    if (findAny<LabelStmt>(statement))
        return unknownFrom(statement, variable);
    const auto writes = countWrites(statement, variable);
    if (writes == 0)
        return before(statement, variable);
    if (writes == 1 && llvm::is_contained(variablesOf(statement), variable) && variable->hasInit())
        return named(statement, variable, evaluate(variable->getInit()));
    const auto* expression = dyn_cast<Expr>(statement);
    return expression ? assignedBy(expression->IgnoreParenImpCasts(), variable) : unknownFrom(statement, variable);
}

Formula Values::assignedBy(const Expr* assignment, const VarDecl* variable)
{
    const auto* binary = dyn_cast<BinaryOperator>(assignment);
    if (binary && binary->isCommaOp())
        return after(binary->getRHS(), variable);
    if (!targetOf(assignment) || namedVariable(targetOf(assignment)) != variable)
        return unknownFrom(assignment, variable);

    const auto type = variable->getType();
    std::optional<Formula> value;
    if (!binary) {
        const double step = cast<UnaryOperator>(assignment)->isIncrementOp() ? 1 : -1;
        value = Formula::of(Kind::Sum, before(assignment, variable), Formula::constant(step));
    } else if (binary->isCompoundAssignmentOp()) {
        value = ofOperation(BinaryOperator::getOpForCompoundAssignment(binary->getOpcode()),
                            before(assignment, variable), binary->getRHS(), type);
    } else {
        value = evaluate(binary->getRHS());
    }
    return value ? named(assignment, variable, fittedTo(m_variables.context(), type, std::move(*value)))
                 : unknownFrom(assignment, variable);
}

bool isBoundedByLaunch(const Formula& formula)
{
    constexpr std::uint64_t usual = 1024;
    constexpr std::size_t mostArguments = 128;
    if (!hasUnknown(formula))
        return true;
    LaunchFacts facts{Geometry{3, {usual, usual, usual}, {4, 4, 4}}};
    for (std::size_t position = 0; position < mostArguments; ++position)
        facts.arguments[position] = usual;
    return formula.bounds(facts).most < 2 * usual * usual;
}

} // namespace leash::rewriter
