#include "core/kernel/rewriter/Costs.h"

#include "core/kernel/rewriter/Bisection.h"
#include "core/kernel/rewriter/Distance.h"

#include <cmath>

namespace leash::rewriter {
namespace {

/// A full compute unit does this much for each of its work-items in about 0.4 ms.
constexpr double shortWork = 32768;
constexpr std::size_t largestFormula = 20000;

const LaunchFacts anyLaunch;

constexpr auto constant = Formula::constant;
constexpr auto combine = Formula::of;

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

unsigned bitsOf(const VarDecl* counter)
{
    return counter->getASTContext().getIntWidth(counter->getType());
}

std::optional<Formula> tripsOfGeometric(const Loop& loop, const CountedLoop& counted, Values& values)
{
    const auto start = values.atStartOf(loop, counted.counter);
    const auto bound = values.of(counted.bound);
    const auto reach = bound.bounds(anyLaunch);
    const auto bits = bitsOf(counted.counter);
    const auto doublings = [&](double ratio) {
        return Formula::constant(std::log2(std::clamp(ratio, 1.0, std::exp2(bits))) + 2);
    };
    values.setCounter(loop, counted.counter, combine(Kind::Either, start, bound));
    if (counted.motion == CountedLoop::Motion::Halves)
        return reach.least < counted.includesBound() ? std::nullopt
                                                     : std::optional(doublings(start.bounds(anyLaunch).most));
    if (start.bounds(anyLaunch).least < 1)
        return std::nullopt;
    // Beyond this, the counter could overflow to zero and stay there.
    const auto overflows =
        combine(Kind::Quotient, combine(Kind::Greatest, bound, constant(0)), constant(std::exp2(bits - 9.0)));
    return combine(Kind::Sum, doublings(reach.most), combine(Kind::Product, overflows, constant(0x1p64)));
}

std::optional<Formula> tripsOfLinear(const Loop& loop, const CountedLoop& counted, Values& values)
{
    // An unsigned counter never falls below zero, and one that starts beyond a bound of `!=` goes all the way round.
    const auto bound = values.of(counted.bound);
    const auto stride = counted.stride ? values.of(counted.stride) : constant(1);
    if (!counted.rises() && counted.bound->getType()->isUnsignedIntegerType()
        && ((bound.bounds(anyLaunch).least <= 0 && counted.includesBound()) || stride != constant(1)))
        return std::nullopt;

    auto start = values.atStartOf(loop, counted.counter);
    if (counted.rises() && counted.relation != BO_NE
        && !isBoundedByLaunch(combine(Kind::Difference, constant(0), start))) {
        if (const auto least = values.leastOf(counted.counter))
            start = combine(Kind::Greatest, start, *least);
    }
    auto distance = counted.rises() ? distanceBetween(start, bound) : distanceBetween(bound, start);
    if (counted.relation == BO_NE)
        distance = {Kind::Unsigned, std::exp2(bitsOf(counted.counter)), {distance}};
    // Inside the loop it has not passed its bound, wherever it began.
    const auto first = combine(counted.rises() ? Kind::Least : Kind::Greatest, start, bound);
    values.setCounter(loop, counted.counter, combine(Kind::Either, isa<DoStmt>(loop.statement) ? start : first, bound));
    const auto strides = combine(Kind::Quotient, combine(Kind::Greatest, distance, constant(0)),
                                 combine(Kind::Greatest, stride, constant(0)));
    return combine(Kind::Sum, strides, constant(isa<DoStmt>(loop.statement) ? 2 : 1));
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
    Values::Parameters arguments;
    for (const auto* parameter : kernel->parameters())
        arguments[parameter] = {Kind::Argument, static_cast<double>(parameter->getFunctionScopeIndex())};
    Values values(kernel, variablesIn(kernel), std::move(arguments));
    auto work = longWorkOf(kernel->getBody(), values, unit);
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
    Values values(owner, variablesIn(owner));
    std::optional<Formula> trips;
    for (const auto& each : llvm::reverse(nest))
        trips = tripsOf(each, values);
    return m_fixedTrips[loop.statement] = trips ? std::optional(trips->bounds(anyLaunch).most) : std::nullopt;
}

/// Also tells `values` what the loop's counter can be.
std::optional<Formula> Costs::tripsOf(const Loop& loop, Values& values)
{
    const auto& variables = variablesIn(values.function());
    bool continues = true;
    if (loop.condition && loop.condition->EvaluateAsBooleanCondition(continues, variables.context()) && !continues)
        return constant(1);

    if (const auto counted = CountedLoop::of(loop, variables)) {
        auto trips =
            counted->isLinear() ? tripsOfLinear(loop, *counted, values) : tripsOfGeometric(loop, *counted, values);
        return trips && isBoundedByLaunch(*trips) ? trips : std::nullopt;
    }
    if (!m_bisections.contains(loop.statement))
        m_bisections[loop.statement] = tripsOfBisection(loop, variables);
    const auto trips = m_bisections[loop.statement];
    return trips ? std::optional(constant(*trips)) : std::nullopt;
}

Costs::Work Costs::longWorkOf(const Stmt* code, Values& values, Unit unit)
{
    Work total{constant(0)};
    if (!longLoopIn(code, values.function()))
        return total;
    // Only code without long loops gives a constant, and that is zero.
    const auto add = [&](Work part) {
        if (total.formula && !part.formula)
            total = std::move(part);
        else if (total.formula && part.formula && part.formula->kind != Kind::Constant)
            total.formula = combine(Kind::Sum, std::move(*total.formula), std::move(*part.formula));
    };

    const auto loop = Loop::of(code);
    const auto trips = loop ? tripsOf(*loop, values) : std::nullopt;
    if (loop && !trips)
        return {.unboundedLoop = code};
    for (const auto* child : code->children())
        add(longWorkOf(child, values, unit));

    if (const auto* call = dyn_cast<CallExpr>(code); call && definitionOf(call)) {
        const auto* callee = definitionOf(call);
        Values::Parameters given;
        for (const auto [parameter, argument] : llvm::zip(callee->parameters(), call->arguments()))
            given[parameter] = values.of(argument);
        Values called(callee, variablesIn(callee), std::move(given));
        add(longWorkOf(callee->getBody(), called, unit));
    }
    if (loop && trips && total.formula) {
        const auto iteration =
            combine(Kind::Sum, *total.formula, constant(weightOfIteration(*loop, values.function(), unit)));
        total.formula = combine(Kind::Product, *trips, iteration);
    }
    if (total.formula && total.formula->size() > largestFormula)
        return {.unboundedLoop = longLoopIn(code, values.function())};
    return total;
}

} // namespace leash::rewriter
