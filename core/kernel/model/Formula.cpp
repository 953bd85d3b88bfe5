#include "core/kernel/model/Formula.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace leash {
namespace {

using Kind = Formula::Kind;

constexpr double huge = 1e30; // stands for "no bound" and, unlike infinity, can be multiplied by zero

Interval spanning(std::initializer_list<double> values)
{
    return {std::max(std::min(values), -huge), std::min(std::max(values), huge)};
}

Interval workItemBounds(Kind kind, std::size_t dimension, const Geometry& geometry)
{
    const auto global = static_cast<double>(geometry.global.at(dimension));
    const auto local = static_cast<double>(geometry.local.at(dimension));
    const auto offset = static_cast<double>(geometry.offset.at(dimension));
    switch (kind) {
    case Kind::GlobalId: return {offset, offset + global - 1};
    case Kind::LocalId: return {0, local - 1};
    case Kind::GroupId: return {0, global / local - 1};
    case Kind::GlobalSize: return {global, global};
    case Kind::LocalSize: return {local, local};
    case Kind::Groups: return {global / local, global / local};
    default: return {offset, offset};
    }
}

Interval usualBounds(Kind kind)
{
    constexpr double usualGroup = 256;
    switch (kind) {
    case Kind::LocalId: return {0, usualGroup - 1};
    case Kind::LocalSize: return {1, usualGroup};
    case Kind::GlobalSize:
    case Kind::Groups: return {1, huge};
    default: return {0, huge};
    }
}

Interval combine(Kind kind, Interval a, Interval b)
{
    switch (kind) {
    case Kind::Sum: return {a.least + b.least, a.most + b.most};
    case Kind::Difference: return {a.least - b.most, a.most - b.least};
    case Kind::Product: return spanning({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
    case Kind::Quotient:
        if (b.least <= 0 && b.most >= 0)
            return {-huge, huge};
        return spanning({std::trunc(a.least / b.least), std::trunc(a.least / b.most), std::trunc(a.most / b.least),
                         std::trunc(a.most / b.most)});
    case Kind::Remainder: {
        const double limit = std::max({std::abs(b.least), std::abs(b.most), 1.0}) - 1;
        return {std::clamp(a.least, -limit, 0.0), std::clamp(a.most, 0.0, limit)};
    }
    case Kind::Least: return {std::min(a.least, b.least), std::min(a.most, b.most)};
    case Kind::Greatest: return {std::max(a.least, b.least), std::max(a.most, b.most)};
    default: return spanning({a.least, a.most, b.least, b.most});
    }
}

} // namespace

Interval Formula::bounds(const LaunchFacts& facts) const
{
    if (kind == Kind::Constant)
        return {number, number};
    if (kind == Kind::Argument) {
        const auto known = facts.arguments.find(static_cast<std::size_t>(number));
        const bool isKnown = known != facts.arguments.end() && std::abs(known->second) < huge;
        return isKnown ? Interval{known->second, known->second} : Interval{-huge, huge};
    }
    if (kind == Kind::Unknown)
        return {-std::exp2(number), std::exp2(number)};
    if (kind <= Kind::Offset)
        return facts.geometry ? workItemBounds(kind, static_cast<std::size_t>(number), *facts.geometry)
                              : usualBounds(kind);

    const auto first = operands.at(0).bounds(facts);
    if (kind == Kind::Named)
        return first;
    if (kind != Kind::Unsigned)
        return combine(kind, first, operands.at(1).bounds(facts));

    // Operands that move together, as in `end - start`, only seem to reach below zero.
    if (first.most < 0)
        return {first.least + number, first.most + number};
    return {std::max(first.least, 0.0), std::min(first.most, number - 1)};
}

std::size_t Formula::size() const
{
    std::size_t total = 1;
    for (const auto& operand : operands)
        total += operand.size();
    return total;
}

} // namespace leash
