#include "core/kernel/checker/Cell.h"

#include <cmath>

namespace leash::checker {
namespace {

template <class Number>
bool compared(BinaryOperatorKind operation, Number a, Number b)
{
    switch (operation) {
    case BO_LT: return a < b;
    case BO_GT: return a > b;
    case BO_LE: return a <= b;
    case BO_GE: return a >= b;
    case BO_EQ: return a == b;
    default: return a != b;
    }
}

double appliedToReals(BinaryOperatorKind operation, double a, double b)
{
    switch (operation) {
    case BO_Add: return a + b;
    case BO_Sub: return a - b;
    case BO_Mul: return a * b;
    default: return a / b;
    }
}

std::uint64_t appliedToIntegers(BinaryOperatorKind operation, Scalar type, const Cell& a, const Cell& b)
{
    const auto shift = b.bits & (widthOf(type) - 1);
    switch (operation) {
    case BO_Add: return a.bits + b.bits;
    case BO_Sub: return a.bits - b.bits;
    case BO_Mul: return a.bits * b.bits;
    case BO_Div: return a.integer(type) / b.integer(type);
    case BO_Rem: return a.integer(type) % b.integer(type);
    case BO_Shl: return a.bits << shift;
    case BO_Shr: return a.integer(type) >> shift;
    case BO_And: return a.bits & b.bits;
    case BO_Or: return a.bits | b.bits;
    default: return a.bits ^ b.bits;
    }
}

/// Multiplying by zero sets a word, and so, bit by bit, does `w = w << 8 | byte`.
Marks unsetThrough(BinaryOperatorKind operation, Scalar type, const Cell& operand, const Cell& other)
{
    const bool clears = (operation == BO_And || operation == BO_Mul) && !isReal(type) && other.isSameAs({});
    const bool fills = (operation == BO_Or || operation == BO_Add) && operand.has(mark::masked);
    if (!operand.has(mark::unset) || clears || fills)
        return 0;
    const bool masks = operation == BO_And || BinaryOperator::isShiftOp(operation);
    return (operand.marks & mark::unset) | (masks ? mark::masked : 0);
}

} // namespace

Cell Cell::ofInteger(Scalar type, std::uint64_t bits, unsigned marks)
{
    const auto spare = 64 - widthOf(type);
    const auto top = bits << spare;
    return {isSigned(type) ? static_cast<std::uint64_t>(static_cast<std::int64_t>(top) >> spare) : top >> spare, 0,
            marks};
}

Cell Cell::ofReal(Scalar type, double number, unsigned marks)
{
    if (type == Scalar::Half)
        return unknown(std::bit_cast<std::uint64_t>(number), marks);
    return {std::bit_cast<std::uint64_t>(type == Scalar::Float ? static_cast<float>(number) : number), 0, marks};
}

Cell Cell::ofRaw(Scalar type, std::uint64_t raw, unsigned marks)
{
    if (type == Scalar::Float)
        return ofReal(type, std::bit_cast<float>(static_cast<std::uint32_t>(raw)), marks);
    return isReal(type) ? ofReal(type, std::bit_cast<double>(raw), marks) : ofInteger(type, raw, marks);
}

std::uint64_t Cell::raw(Scalar type) const
{
    return type == Scalar::Float ? std::bit_cast<std::uint32_t>(static_cast<float>(real())) : bits;
}

Wide Cell::integer(Scalar type) const
{
    return isSigned(type) ? Wide{static_cast<std::int64_t>(bits)} : Wide{bits};
}

Wide leastOf(Scalar integer)
{
    return isSigned(integer) ? -mostOf(integer) - 1 : 0;
}

Wide mostOf(Scalar integer)
{
    return (Wide{1} << (widthOf(integer) - isSigned(integer))) - 1;
}

Cell converted(const Cell& cell, Scalar from, Scalar to)
{
    if (from == to)
        return cell;
    const auto symbol = mix(cell.bits, static_cast<std::uint64_t>(to));
    if (!cell.isKnown)
        return Cell::unknown(symbol, cell.marks);
    if (to == Scalar::Bool)
        return {isReal(from) ? cell.real() != 0 : cell.bits != 0, 0, cell.marks};
    if (!isReal(from)) {
        return isReal(to) ? Cell::ofReal(to, static_cast<double>(cell.integer(from)), cell.marks)
                          : Cell::ofInteger(to, cell.bits, cell.marks);
    }
    if (isReal(to))
        return Cell::ofReal(to, cell.real(), cell.marks);
    const double whole = std::trunc(cell.real());
    if (!(whole >= static_cast<double>(leastOf(to)) && whole < static_cast<double>(mostOf(to) + 1)))
        return Cell::unknown(symbol, cell.marks | mark::opaque);
    return Cell::ofInteger(to, static_cast<Wide>(whole), cell.marks);
}

Cell reinterpreted(const Cell& cell, Scalar from, Scalar to)
{
    if (from == to || (cell.object != 0 && !isReal(to)))
        return cell;
    const unsigned marks = cell.marks | (isReal(from) != isReal(to) ? mark::scrambled : 0);
    return cell.isKnown ? Cell::ofRaw(to, cell.raw(from), marks) : Cell::unknown(mix(cell.bits, 1), marks);
}

Cell applied(BinaryOperatorKind operation, Scalar type, const Cell& a, const Cell& b)
{
    const bool compares = BinaryOperator::isComparisonOp(operation);
    unsigned marks = (a.marks | b.marks) & ~(mark::rounded | mark::unset | mark::masked);
    marks |= unsetThrough(operation, type, a, b) | unsetThrough(operation, type, b, a);
    if (operation != BO_Add && operation != BO_Sub)
        marks &= ~mark::wrapped;
    if (operation == BO_Mul || operation == BO_Shl)
        marks |= mark::scaled;
    if (operation == BO_Xor)
        marks |= mark::scrambled;
    // An index that has wrapped may be a hash, unless it is then held against a bound.
    if (BinaryOperator::isRelationalOp(operation) && (a.has(mark::wrapped) || b.has(mark::wrapped)))
        marks &= ~mark::scrambled;

    const bool dividesByZero = (operation == BO_Div || operation == BO_Rem) && !isReal(type) && b.bits == 0;
    if (!a.isKnown || !b.isKnown || dividesByZero) {
        // Data that an index is held against is usually a size, and so not free to have any value.
        const bool guards = compares && !isReal(type) && (a.has(mark::counts) || b.has(mark::counts));
        return Cell::unknown(mix(mix(a.bits, operation), b.bits), marks | (guards || dividesByZero ? mark::opaque : 0));
    }
    if (compares) {
        const bool holds = isReal(type) ? compared(operation, a.real(), b.real())
                                        : compared(operation, a.integer(type), b.integer(type));
        return {holds, 0, marks};
    }
    return isReal(type) ? Cell::ofReal(type, appliedToReals(operation, a.real(), b.real()), marks)
                        : Cell::ofInteger(type, appliedToIntegers(operation, type, a, b), marks);
}

std::string toText(const Cell& cell, Scalar type)
{
    if (type == Scalar::Float)
        return fmt::format("{}", static_cast<float>(cell.real()));
    return isReal(type) ? fmt::format("{}", cell.real()) : fmt::format("{}", cell.integer(type));
}

} // namespace leash::checker
