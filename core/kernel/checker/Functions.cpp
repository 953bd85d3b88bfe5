#include "core/kernel/checker/Functions.h"

#include <cmath>

namespace leash::checker {
namespace {

std::optional<double> ofReals(StringRef name, double a, double b, double c)
{
    if (name == "min" || name == "fmin")
        return std::fmin(a, b);
    if (name == "max" || name == "fmax")
        return std::fmax(a, b);
    if (name == "clamp")
        return std::fmin(std::fmax(a, b), c);
    if (name == "mad" || name == "fma")
        return std::fma(a, b, c);
    if (name == "fmod")
        return std::fmod(a, b);

    static const std::map<StringRef, double (*)(double)> ofOne{
        {"fabs", std::fabs},   {"floor", std::floor}, {"ceil", std::ceil}, {"trunc", std::trunc},
        {"round", std::round}, {"rint", std::rint},   {"sqrt", std::sqrt}};
    const auto function = ofOne.find(name);
    return function == ofOne.end() ? std::nullopt : std::optional(function->second(a));
}

std::optional<Wide> ofIntegers(StringRef name, Scalar type, Wide a, Wide b, Wide c)
{
    const auto bits = Cell::ofInteger(Scalar::ULong, a).bits << (64 - widthOf(type));
    if (name == "min")
        return std::min(a, b);
    if (name == "max")
        return std::max(a, b);
    if (name == "clamp")
        return std::min(std::max(a, b), c);
    if (name == "abs" || name == "abs_diff")
        return a < b ? b - a : a - b;
    if (name == "add_sat" || name == "sub_sat")
        return std::clamp(name == "add_sat" ? a + b : a - b, leastOf(type), mostOf(type));
    if (name == "hadd" || name == "rhadd")
        return (a + b + (name == "rhadd")) >> 1;
    if (name == "popcount")
        return std::popcount(bits);
    if (name == "clz")
        return std::min<unsigned>(std::countl_zero(bits), widthOf(type));
    return std::nullopt;
}

} // namespace

std::optional<Cell> evaluated(StringRef name, llvm::ArrayRef<Cell> operands, Scalar type, const Shape& result)
{
    if (name == "select" && operands.size() == 3 && operands[2].isKnown) {
        const auto condition = static_cast<std::int64_t>(operands[2].bits);
        // The top bit of an unsigned lane is not extended.
        const bool holds = result.isVector ? (condition >> (widthOf(type) - 1) & 1) != 0 : condition != 0;
        return operands[holds ? 1 : 0];
    }
    std::array<Cell, 3> cells{};
    unsigned marks = 0;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (i == cells.size() || !operands[i].isKnown)
            return std::nullopt;
        cells.at(i) = operands[i];
        marks |= operands[i].marks & ~mark::particular;
    }
    const auto& [a, b, c] = cells;
    if (isReal(type)) {
        const auto number = ofReals(name, a.real(), b.real(), c.real());
        return number ? std::optional(Cell::ofReal(result.scalar(), *number, marks)) : std::nullopt;
    }
    const auto number = ofIntegers(name, type, a.integer(type), b.integer(type), c.integer(type));
    return number ? std::optional(Cell::ofInteger(result.scalar(), *number, marks)) : std::nullopt;
}

double operationsOf(StringRef name)
{
    constexpr std::array costly{"atom", "sin", "cos", "tan", "asin", "acos",
                                "atan", "exp", "log", "pow", "erf",  "cbrt"};
    return llvm::any_of(costly, [&](const char* start) { return name.starts_with(start); }) ? 20 : 1;
}

Marks undefinedIn(StringRef name, llvm::ArrayRef<Value> arguments, std::size_t lane, std::size_t lanes)
{
    for (const auto* mayIgnoreLanes : {"shuffle", "bitselect", "cross", "image", "group", "any", "all"}) {
        if (name.contains(mayIgnoreLanes))
            return 0;
    }
    Marks marks = 0;
    for (const auto& argument : name == "select" ? arguments.take_back() : arguments) {
        for (const auto& cell : argument.size() == lanes ? ArrayRef(argument[lane]) : ArrayRef(argument))
            marks |= cell.marks & mark::undefined;
    }
    return marks;
}

} // namespace leash::checker
