#include "core/rewrite/Costs.h"

#include "core/rewrite/Bisection.h"

#include <cmath>

namespace leash::rewrite {
namespace {

using Kind = Formula::Kind;

/// A full compute unit does this much for each of its work-items in about 0.4 ms.
constexpr double shortWork = 32768;
constexpr std::size_t largestFormula = 2000;

const LaunchFacts anyLaunch;

Formula constant(double number)
{
    return {.number = number};
}

Formula combine(Kind kind, Formula a, Formula b)
{
    return {.kind = kind, .operands = {std::move(a), std::move(b)}};
}

double weightOfAccess(const Expr* lvalue)
{
    if (isIn(LangAS::opencl_global, lvalue->getType()))
        return 8;
    const auto* variable = rootVariable(lvalue);
    return variable && isPrivate(variable) ? 0 : 2;
}

double weightOfBuiltin(const CallExpr* call)
{
    const auto name = builtinName(call);
    const auto startsWithAny = [&](std::initializer_list<StringRef> stems) {
        return llvm::any_of(stems, [&](StringRef stem) { return name.starts_with(stem); });
    };
    if (name == "printf")
        return 4096;
    if (isAtomic(call))
        return 128;
    if (startsWithAny({"get_", "min", "max", "fmin", "fmax", "mad", "fma", "mul", "abs", "fabs", "select", "rotate",
                       "convert_", "clamp", "dot", "is", "bitselect"}))
        return 1;
    return startsWithAny({"native_", "half_", "sqrt", "rsqrt", "vload", "vstore"}) ? 8 : 32;
}

double weightOfNode(const Stmt* node)
{
    if (const auto* loaded = loadedBy(node))
        return weightOfAccess(loaded);
    if (!builtinName(node).empty())
        return weightOfBuiltin(cast<CallExpr>(node));
    if (!isa<BinaryOperator, UnaryOperator, ConditionalOperator>(node))
        return 0;

    const auto* binary = dyn_cast<BinaryOperator>(node);
    const auto* vector = cast<Expr>(node)->getType()->getAs<VectorType>();
    const auto is = [&](auto... kinds) { return binary && ((binary->getOpcode() == kinds) || ...); };
    const double arithmetic = is(BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign) ? 8 : !is(BO_Assign, BO_Comma);
    return arithmetic * (vector ? vector->getNumElements() : 1) + (targetOf(node) ? weightOfAccess(targetOf(node)) : 0);
}

double accessesOfNode(const Stmt* node)
{
    const auto isFar = [](QualType type) {
        return isIn(LangAS::opencl_global, type) || isIn(LangAS::opencl_generic, type);
    };
    if (const auto* place = loadedBy(node) ? loadedBy(node) : targetOf(node))
        return isFar(place->getType());
    const auto* call = dyn_cast<CallExpr>(node);
    return call && !definitionOf(call) && !builtinName(call).starts_with("get_")
        && llvm::any_of(call->arguments(), [&](const Expr* argument) {
               const auto type = argument->getType();
               return type->isImageType() || (type->isPointerType() && isFar(type->getPointeeType()));
           });
}

double overheadOfLoop(Costs::Unit unit)
{
    return unit == Costs::Unit::Operations ? 2 : 0;
}

} // namespace

const Variables& Costs::variablesIn(const FunctionDecl* function)
{
    return m_variables.try_emplace(function, function).first->second;
}

bool Costs::isLong(const Loop& loop, const FunctionDecl* owner)
{
    if (const auto known = m_isLong.find(loop.statement); known != m_isLong.end())
        return known->second;
    const auto trips = fixedTrips(loop, owner);
    const bool holdsLongLoop =
        longLoopIn(loop.condition, owner) || longLoopIn(loop.step, owner) || longLoopIn(loop.body, owner);
    return m_isLong[loop.statement] =
               trips != 1 && (!trips || holdsLongLoop || *trips * weightOfIteration(loop, owner) > shortWork);
}

const Stmt* Costs::longLoopIn(const Stmt* code, const FunctionDecl* owner)
{
    const Stmt* found = nullptr;
    findIn(code, [&](const Stmt* node) {
        const auto* call = dyn_cast<CallExpr>(node);
        if (const auto loop = Loop::of(node); loop && isLong(*loop, owner)) {
            found = node;
        } else if (const auto* callee = call ? definitionOf(call) : nullptr) {
            if (!m_longLoops.contains(callee))
                m_longLoops[callee] = longLoopIn(callee->getBody(), callee);
            found = m_longLoops[callee];
        }
        return found != nullptr;
    });
    return found;
}

double Costs::weightOfIteration(const Loop& loop, const FunctionDecl* owner, Unit unit)
{
    return overheadOfLoop(unit) + weightOf(loop.condition, owner, unit) + weightOf(loop.step, owner, unit)
        + weightOf(loop.body, owner, unit);
}

Costs::Work Costs::workOf(const FunctionDecl* kernel, Unit unit)
{
    Frame frame{kernel};
    for (const auto* parameter : kernel->parameters()) {
        if (parameter->getType()->isIntegerType() && variablesIn(kernel).isFixed(parameter))
            frame.values[parameter] = {Kind::Argument, static_cast<double>(parameter->getFunctionScopeIndex())};
    }
    auto work = longWorkOf(kernel->getBody(), frame, unit);
    if (work.formula)
        work.formula =
            combine(Kind::Sum, std::move(*work.formula), constant(weightOf(kernel->getBody(), kernel, unit)));
    return work;
}

double Costs::weightOf(const Stmt* code, const FunctionDecl* owner, Unit unit)
{
    if (!code || isa<UnaryExprOrTypeTraitExpr>(code))
        return 0;
    if (const auto loop = Loop::of(code)) {
        const double trips = isLong(*loop, owner) ? 0 : fixedTrips(*loop, owner).value_or(0);
        return weightOf(loop->init, owner, unit)
            + (trips > 0 ? trips * weightOfIteration(*loop, owner, unit) : overheadOfLoop(unit));
    }
    double weight = unit == Unit::Operations ? weightOfNode(code) : accessesOfNode(code);
    if (const auto* call = dyn_cast<CallExpr>(code); call && definitionOf(call)) {
        const auto* callee = definitionOf(call);
        if (!m_weights.contains({callee, unit}))
            m_weights[{callee, unit}] = weightOf(callee->getBody(), callee, unit);
        weight += m_weights[{callee, unit}];
    }
    for (const auto* child : code->children())
        weight += weightOf(child, owner, unit);
    return weight;
}

std::optional<double> Costs::fixedTrips(const Loop& loop, const FunctionDecl* owner)
{
    if (const auto known = m_fixedTrips.find(loop.statement); known != m_fixedTrips.end())
        return known->second;
    // The counters of the loops around it may bound it, as in a triangle.
    std::vector<Loop> nest;
    for (const auto* around = loop.statement; around; around = variablesIn(owner).parentOf(around)) {
        if (const auto outer = Loop::of(around))
            nest.push_back(*outer);
    }
    Frame frame{owner};
    std::optional<Formula> trips;
    for (const auto& each : llvm::reverse(nest))
        trips = tripsOf(each, frame);
    return m_fixedTrips[loop.statement] = trips ? std::optional(trips->bounds(anyLaunch).most) : std::nullopt;
}

std::optional<Formula> Costs::valueOf(const Expr* expression, const Frame& frame)
{
    const auto& context = frame.function->getASTContext();
    if (!expression || !expression->getType()->isIntegerType())
        return std::nullopt;
    expression = expression->IgnoreParens();
    if (const auto number = constantValue(context, expression))
        return constant(static_cast<double>(*number));

    const auto wrapped = [&](std::optional<Formula> value) {
        if (!value || value->size() > largestFormula)
            return std::optional<Formula>();
        if (!expression->getType()->isUnsignedIntegerType())
            return value;
        return std::optional(Formula{Kind::Unsigned, std::exp2(context.getIntWidth(expression->getType())), {*value}});
    };
    const auto of = [&](Kind kind, const Expr* left, const Expr* right) {
        const auto a = valueOf(left, frame);
        const auto b = a ? valueOf(right, frame) : std::nullopt;
        return a && b ? std::optional(combine(kind, *a, *b)) : std::nullopt;
    };

    if (const auto* conversion = dyn_cast<CastExpr>(expression)) {
        const auto value = valueOf(conversion->getSubExpr(), frame);
        return conversion->getCastKind() == CK_IntegralCast ? wrapped(value) : value;
    }
    if (const auto* variable = namedVariable(expression)) {
        if (const auto known = frame.values.find(variable); known != frame.values.end())
            return known->second;
        const bool hasOneValue = isPrivate(variable) && variablesIn(frame.function).isFixed(variable)
            && variable->hasInit() && !findIn<DeclRefExpr>(variable->getInit(), [&](const DeclRefExpr* use) {
                                     return use->getDecl() == variable;
                                 });
        return hasOneValue ? valueOf(variable->getInit(), frame) : std::nullopt;
    }
    if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
        return of(Kind::Either, choice->getTrueExpr(), choice->getFalseExpr());
    if (const auto* call = dyn_cast<CallExpr>(expression))
        return valueOfCall(call, frame);

    const auto* binary = dyn_cast<BinaryOperator>(expression);
    if (!binary)
        return std::nullopt;
    const auto left = valueOf(binary->getLHS(), frame);
    const auto rightConstant = constantValue(context, binary->getRHS());
    const auto power = constant(std::exp2(static_cast<double>(rightConstant.value_or(0))));
    switch (binary->getOpcode()) {
    case BO_Add: return wrapped(of(Kind::Sum, binary->getLHS(), binary->getRHS()));
    case BO_Sub: return wrapped(of(Kind::Difference, binary->getLHS(), binary->getRHS()));
    case BO_Mul: return wrapped(of(Kind::Product, binary->getLHS(), binary->getRHS()));
    case BO_Div: return wrapped(of(Kind::Quotient, binary->getLHS(), binary->getRHS()));
    case BO_Shl: return left && rightConstant ? wrapped(combine(Kind::Product, *left, power)) : std::nullopt;
    case BO_Shr: return left && rightConstant ? wrapped(combine(Kind::Quotient, *left, power)) : std::nullopt;
    case BO_Rem: {
        const auto divisor = valueOf(binary->getRHS(), frame);
        const auto anything = combine(Kind::Either, constant(-0x1p64), constant(0x1p64));
        return divisor ? wrapped(combine(Kind::Remainder, left.value_or(anything), *divisor)) : std::nullopt;
    }
    case BO_And:
        if (rightConstant && *rightConstant >= 0)
            return combine(Kind::Either, constant(0), constant(static_cast<double>(*rightConstant)));
        return std::nullopt;
    default: return std::nullopt;
    }
}

std::optional<Formula> Costs::valueOfCall(const CallExpr* call, const Frame& frame)
{
    static const std::map<StringRef, Kind> kinds{{"get_global_id", Kind::GlobalId},
                                                 {"get_local_id", Kind::LocalId},
                                                 {"get_group_id", Kind::GroupId},
                                                 {"get_global_size", Kind::GlobalSize},
                                                 {"get_local_size", Kind::LocalSize},
                                                 {"get_num_groups", Kind::Groups},
                                                 {"get_global_offset", Kind::Offset},
                                                 {"min", Kind::Least},
                                                 {"max", Kind::Greatest}};
    const auto name = builtinName(call);
    if (name == "get_work_dim")
        return combine(Kind::Either, constant(1), constant(3));
    const auto kind = kinds.find(name);
    if (kind == kinds.end())
        return std::nullopt;
    if (call->getNumArgs() == 2) {
        const auto a = valueOf(call->getArg(0), frame);
        const auto b = valueOf(call->getArg(1), frame);
        return a && b ? std::optional(combine(kind->second, *a, *b)) : std::nullopt;
    }
    const auto dimension = constantValue(frame.function->getASTContext(), call->getArg(0)).value_or(3);
    return dimension < 3 ? std::optional(Formula{kind->second, static_cast<double>(dimension)}) : std::nullopt;
}

/// Also tells `frame` the values that the loop's counter takes.
std::optional<Formula> Costs::tripsOf(const Loop& loop, Frame& frame)
{
    const auto& context = frame.function->getASTContext();
    bool continues = true;
    if (loop.condition && loop.condition->EvaluateAsBooleanCondition(continues, context) && !continues)
        return constant(1);

    const auto counted = CountedLoop::of(loop, variablesIn(frame.function));
    const auto bound = counted ? valueOf(counted->bound, frame) : std::nullopt;
    if (!counted) {
        if (!m_bisections.contains(loop.statement))
            m_bisections[loop.statement] = tripsOfBisection(loop, variablesIn(frame.function));
        const auto trips = m_bisections[loop.statement];
        return trips ? std::optional(constant(*trips)) : std::nullopt;
    }
    if (!bound)
        return std::nullopt;
    auto start = valueOf(counted->start, frame);
    if (!start && counted->motion == CountedLoop::Motion::Adds && counted->relation != BO_NE) {
        if (const auto least = leastValueOf(counted->counter, frame))
            start = combine(Kind::Either, *least, *bound);
    }
    const auto counterBits = context.getIntWidth(counted->counter->getType());
    const auto reach = bound->bounds(anyLaunch);
    const auto doublings = [](double ratio) { return constant(std::log2(std::max(ratio, 1.0)) + 2); };

    if (counted->motion == CountedLoop::Motion::Halves) {
        if (reach.least < counted->includesBound())
            return std::nullopt;
        return doublings(std::min(start ? start->bounds(anyLaunch).most : 0x1p64, std::exp2(counterBits)));
    }
    if (!start)
        return std::nullopt;
    if (counted->motion == CountedLoop::Motion::Doubles) {
        // Beyond this, the counter could overflow to zero and stay there.
        const bool ends = start->bounds(anyLaunch).least >= 1 && reach.most < std::exp2(counterBits - 9);
        return ends ? std::optional(doublings(reach.most)) : std::nullopt;
    }

    // An unsigned counter never falls below zero, and one that starts beyond a bound of `!=` goes all the way round.
    const auto stride = counted->stride ? valueOf(counted->stride, frame) : constant(1);
    const bool isUnsigned = counted->bound->getType()->isUnsignedIntegerType();
    if (!stride || (!counted->rises() && isUnsigned && reach.least <= 0 && counted->includesBound()))
        return std::nullopt;
    if (!counted->rises() && isUnsigned && counted->stride && constantValue(context, counted->stride) != 1)
        return std::nullopt;
    auto distance =
        counted->rises() ? combine(Kind::Difference, *bound, *start) : combine(Kind::Difference, *start, *bound);
    if (counted->relation == BO_NE)
        distance = {Kind::Unsigned, std::exp2(counterBits), {distance}};
    frame.values[counted->counter] = combine(Kind::Either, *start, *bound);
    const auto strides = combine(Kind::Quotient, combine(Kind::Greatest, distance, constant(0)),
                                 combine(Kind::Greatest, *stride, constant(0)));
    return combine(Kind::Sum, strides, constant(isa<DoStmt>(loop.statement) ? 2 : 1));
}

/// For a counter that is only ever set to known values, or raised.
std::optional<Formula> Costs::leastValueOf(const VarDecl* counter, const Frame& frame)
{
    auto anywhere = frame;
    std::erase_if(anywhere.values,
                  [&](const auto& known) { return !variablesIn(frame.function).isFixed(known.first); });
    std::optional<Formula> least;
    bool isKnown = !isa<ParmVarDecl>(counter);
    forEachAssignment(frame.function->getBody(), [&](const VarDecl* variable, const Expr* value) {
        if (variable != counter)
            return;
        const auto* unary = dyn_cast<UnaryOperator>(value);
        const auto* sum = dyn_cast<BinaryOperator>(value->IgnoreParenImpCasts());
        if (sum && (sum->getOpcode() == BO_Add || sum->getOpcode() == BO_AddAssign)
            && namedVariable(sum->getLHS()) == counter) {
            const auto rise = valueOf(sum->getRHS(), anywhere);
            isKnown &= rise && rise->bounds(anyLaunch).least >= 0;
        } else if (const auto set = valueOf(value, anywhere)) {
            least = least ? combine(Kind::Least, *least, *set) : *set;
        } else {
            isKnown &= unary && unary->isIncrementOp() && namedVariable(unary->getSubExpr()) == counter;
        }
    });
    return isKnown ? least : std::nullopt;
}

Costs::Work Costs::longWorkOf(const Stmt* code, const Frame& frame, Unit unit)
{
    Work total{constant(0)};
    if (!longLoopIn(code, frame.function))
        return total;
    // Only code without long loops gives a constant, and that is zero.
    const auto add = [&](Work part) {
        if (total.formula && !part.formula)
            total = std::move(part);
        else if (total.formula && part.formula && part.formula->kind != Kind::Constant)
            total.formula = combine(Kind::Sum, std::move(*total.formula), std::move(*part.formula));
    };

    auto inner = frame;
    const auto loop = Loop::of(code);
    const auto trips = loop ? tripsOf(*loop, inner) : std::nullopt;
    if (loop && !trips)
        return {.unboundedLoop = code};
    for (const auto* child : code->children())
        add(longWorkOf(child, inner, unit));

    if (const auto* call = dyn_cast<CallExpr>(code); call && definitionOf(call)) {
        Frame called{definitionOf(call)};
        for (const auto [parameter, argument] : llvm::zip(called.function->parameters(), call->arguments())) {
            if (const auto value = valueOf(argument, frame); value && variablesIn(called.function).isFixed(parameter))
                called.values[parameter] = *value;
        }
        add(longWorkOf(called.function->getBody(), called, unit));
    }
    if (loop && trips && total.formula) {
        const auto iteration =
            combine(Kind::Sum, *total.formula, constant(weightOfIteration(*loop, frame.function, unit)));
        total.formula = combine(Kind::Product, *trips, iteration);
    }
    if (total.formula && total.formula->size() > 10 * largestFormula)
        return {.unboundedLoop = longLoopIn(code, frame.function)};
    return total;
}

} // namespace leash::rewrite
