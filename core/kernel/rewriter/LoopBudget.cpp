#include "core/kernel/rewriter/LoopBudget.h"

#include "core/kernel/rewriter/Types.h"

namespace leash::rewriter {

std::optional<LoopBudget> LoopBudget::of(const Loop& loop, const Variables& variables, std::string prefix,
                                         std::string tariff, const TextOf& textOf)
{
    const auto counted = CountedLoop::of(loop, variables);
    const auto& context = variables.context();
    // The condition is evaluated again on resuming, and the bound before anything that guards it.
    const auto divides = [](const Expr* code) {
        return findIn<BinaryOperator>(code, [](const BinaryOperator* node) {
            return (node->getOpcode() == BO_Div || node->getOpcode() == BO_Rem)
                && !isa<IntegerLiteral>(node->getRHS()->IgnoreParenImpCasts());
        });
    };
    if (!counted || !counted->isLinear() || context.isPromotableIntegerType(counted->counter->getType())
        || loop.condition->HasSideEffects(context) || divides(counted->stride)
        || (counted->test != loop.condition->IgnoreParenImpCasts() && divides(counted->bound)))
        return std::nullopt;
    const auto compared = scalarOf(context, counted->bound->getType());
    const auto counterScalar = scalarOf(context, counted->counter->getType());
    if (!compared || !counterScalar)
        return std::nullopt;

    LoopBudget budget;
    budget.m_counted = *counted;
    budget.m_prefix = std::move(prefix);
    budget.m_tariff = std::move(tariff);
    budget.m_test = textOf(counted->test);
    budget.m_counterType = nameOf(*counterScalar);
    budget.m_stride = counted->stride && constantValue(context, counted->stride) != 1 ? textOf(counted->stride) : "";
    budget.m_dividesWide = counted->stride && !constantValue(context, counted->stride)
        && (sizeOf(*compared) == 8 || context.getTypeSize(counted->stride->getType()) == 64);
    budget.m_countsItself =
        budget.m_stride.empty() && (countWrites(loop.step, counted->counter) || !ownBreak(loop.body));

    const auto asUnsigned = [&](const std::string& value) {
        return fmt::format("({})({})({})", sizeOf(*compared) == 8 ? "ulong" : "uint", nameOf(*compared), value);
    };
    const auto counter = asUnsigned(counted->counter->getNameAsString());
    const auto bound = asUnsigned(textOf(counted->bound));
    budget.m_distance = counted->rises() ? bound + " - " + counter : counter + " - " + bound;
    return budget;
}

std::string LoopBudget::before() const
{
    // The iterations after the first. With a stride that is not positive nothing can be promised of them.
    auto further = fmt::format("({}{})", m_distance, m_counted.includesBound() ? "" : " - 1");
    if (!m_stride.empty())
        further = fmt::format("(({0}) > 0 ? {1} / ({0}) : ({0}) == 0 ? 0xffffffffu : 0)", m_stride, further);

    auto text = fmt::format(
        "uint {0}trips = 0; if ({1}) {{ ulong leash_further = {2}; {0}trips = leash_affordable(leash_fuel, {3}); "
        "if (leash_further < {0}trips) {0}trips = (uint)leash_further + 1; }} ",
        m_prefix, m_test, further, m_tariff);
    if (!m_countsItself)
        return text + fmt::format("uint {0}left = {0}trips; ", m_prefix);
    return text
        + fmt::format("const {1} {0}first = {2}, {0}end = ({1})((ulong){2} {3} {0}trips); ", m_prefix, m_counterType,
                      m_counted.counter->getNameAsString(), m_counted.rises() ? '+' : '-');
}

std::string LoopBudget::test() const
{
    return m_countsItself ? fmt::format("{} != {}end", m_counted.counter->getNameAsString(), m_prefix)
                          : m_prefix + "left != 0";
}

std::string LoopBudget::left() const
{
    if (!m_countsItself)
        return m_prefix + "left";
    return fmt::format("{}((uint){}end - (uint){})", m_counted.rises() ? "" : "-", m_prefix,
                       m_counted.counter->getNameAsString());
}

std::string LoopBudget::step() const
{
    return m_countsItself ? "" : fmt::format("--{}left", m_prefix);
}

std::string LoopBudget::payment() const
{
    const auto done = !m_countsItself ? fmt::format("{0}trips - {0}left", m_prefix)
                                      : fmt::format("{}((uint){} - (uint){}first)", m_counted.rises() ? "" : "-",
                                                    m_counted.counter->getNameAsString(), m_prefix);
    return fmt::format("leash_fuel = leash_spend(leash_fuel, {}, {}); ", done, m_tariff);
}

std::string LoopBudget::ranOut() const
{
    return m_test;
}

std::string progressOf(const Loop& loop, const Variables& variables, const LoopBudget::TextOf& textOf)
{
    const auto counted = CountedLoop::of(loop, variables);
    if (!counted || !counted->isLinear())
        return "0.0f";
    const bool startIsKnown = counted->start && constantValue(variables.context(), counted->start);
    return counted->rises() ? fmt::format("((float){0} - (float)({1})) / ((float)({2}) - (float)({1}))",
                                          counted->counter->getNameAsString(),
                                          startIsKnown ? textOf(counted->start) : "0", textOf(counted->bound))
                            : "0.0f";
}

} // namespace leash::rewriter
