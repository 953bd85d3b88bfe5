#include "core/kernel/checker/NumberWatch.h"

#include "core/kernel/rewriter/Syntax.h"

namespace leash::checker {
namespace {

/// Hashes and random numbers multiply by a large odd constant, and mean to lose the upper bits.
bool isHashFactor(const Expr* operand, const Cell& cell)
{
    const auto* name = dyn_cast<DeclRefExpr>(operand->IgnoreParenCasts());
    const bool isFixed = name ? !isa<ParmVarDecl>(name->getDecl()) : isa<IntegerLiteral>(operand->IgnoreParenCasts());
    return isFixed && cell.isKnown && cell.marks == 0 && cell.bits % 2 == 1 && cell.bits > 1 << 14
        && cell.bits != ~std::uint64_t{0};
}

std::string_view widerThan(Scalar type)
{
    return type == Scalar::Int ? "long" : type == Scalar::UInt ? "ulong" : "a wider type";
}

} // namespace

void NumberWatch::begin(const WorkItem& item)
{
    m_item = item;
    m_sums.clear();
    m_sumIndices.clear();
    m_hasOverflowed = m_hasHashOverflowed = false;
}

void NumberWatch::report(std::string_view id, const WalkPosition& moment, bool isProven,
                         llvm::function_ref<std::string()> describe)
{
    if (moment.certainty != Certainty::Doubtful)
        m_findings.add({id, symbolOf(moment.site), isProven && moment.certainty == Certainty::Certain,
                        moment.site->getExprLoc(), m_item.number(m_geometry)},
                       describe);
}

Cell NumberWatch::apply(const WalkPosition& moment, BinaryOperatorKind operation, Scalar type, const Cell& a,
                        const Cell& b)
{
    auto result = applied(operation, type, a, b);
    if (operation == BO_Shl && widthOf(type) == 32 && result.isKnown && result.isIndex() && b.bits < 64)
        noteWrap(moment, a.integer(type) << b.bits, type, result);
    const bool mayOverflow = operation == BO_Add || operation == BO_Sub || operation == BO_Mul;
    if (!mayOverflow || isReal(type) || widthOf(type) < 32)
        return result;
    const auto* written = operation == BO_Mul ? dyn_cast<BinaryOperator>(moment.site) : nullptr;
    if (written && (isHashFactor(written->getLHS(), a) || isHashFactor(written->getRHS(), b)))
        result.marks |= mark::scrambled;
    if (!result.isKnown || type == Scalar::ULong)
        return result;

    const auto x = a.integer(type);
    const auto y = b.integer(type);
    const auto exact = operation == BO_Add ? x + y : operation == BO_Sub ? x - y : x * y;
    if (exact == result.integer(type))
        return result;
    if (!isSigned(type)) {
        // Adding a large number is how unsigned arithmetic subtracts, so only a product says that bits were lost.
        if (operation == BO_Mul && !result.has(mark::data | mark::scrambled) && std::max(x, y) < Wide{1} << 31)
            noteWrap(moment, exact, type, result);
        return result;
    }

    // A hash that overflows is undefined all the same, but does what its author meant on every known device.
    const auto isSmallFactor = [](const Expr* operand, Wide value) {
        return isa<IntegerLiteral>(operand->IgnoreParenCasts()) && value >= 31 && value % 2 == 1;
    };
    const bool isHash = result.has(mark::scrambled)
        || (written && (isSmallFactor(written->getLHS(), x) || isSmallFactor(written->getRHS(), y)));
    if (isHash ? !std::exchange(m_hasHashOverflowed, true) : !m_hasOverflowed) {
        report("int-overflow", moment, !isHash, [&] {
            return fmt::format(
                "in work-item {}, {} is {} {} {} = {}, which does not fit in {}; {}", m_item.name(m_geometry),
                m_findings.quote(moment.site), x, BinaryOperator::getOpcodeStr(operation).str(), y, exact, nameOf(type),
                isHash || type == Scalar::Long ? "use an unsigned type if it is meant to wrap"
                                               : "convert an operand to long first, or use a smaller range");
        });
    }
    if (isHash) {
        result.marks |= mark::scrambled;
        return result;
    }
    // What follows from the wrong value has the same cause.
    m_hasOverflowed |= moment.certainty != Certainty::Doubtful;
    return Cell::unknown(result.bits, result.marks | mark::opaque);
}

Cell NumberWatch::multiply24(const WalkPosition& moment, Scalar type, llvm::ArrayRef<Cell> operands)
{
    const Wide least = isSigned(type) ? -(1 << 23) : 0;
    const Wide most = least + (1 << 24) - 1;
    const auto product = applied(BO_Mul, type, operands[0], operands[1]);
    const bool isData = product.has(mark::data | mark::scrambled);
    for (unsigned i = 0; i < 2; ++i) {
        const auto value = operands[i].integer(type);
        if (!operands[i].isKnown || (value >= least && value <= most) || operands[1 - i].isSameAs({}))
            continue;
        report("int-overflow", moment, !isData, [&] {
            return fmt::format("in work-item {}, {} is {}, and {} takes only 24 bits, from {} to {}; multiply with *",
                               m_item.name(m_geometry), m_findings.quote(cast<CallExpr>(moment.site)->getArg(i)), value,
                               builtinName(moment.site).str(), least, most);
        });
        return Cell::unknown(product.bits, product.marks | mark::opaque);
    }
    // Unlike `*`, these are defined to keep the lower bits of the result, and data may count on that.
    const auto result = isData ? product : apply(moment, BO_Mul, type, operands[0], operands[1]);
    if (operands.size() < 3)
        return result;
    return isData || operands[2].has(mark::data) ? applied(BO_Add, type, result, operands[2])
                                                 : apply(moment, BO_Add, type, result, operands[2]);
}

void NumberWatch::noteWrap(const WalkPosition& moment, Wide exact, Scalar type, Cell& result)
{
    if (exact == result.integer(type))
        return;
    m_wrap = {moment.site, exact, result.integer(type), type};
    result.marks |= mark::wrapped | mark::scrambled;
}

Cell NumberWatch::convert(const WalkPosition& moment, const Cell& cell, Scalar from, Scalar to)
{
    auto result = converted(cell, from, to);
    if (cell.has(mark::rounded) && !isReal(to))
        reportRounding(moment, true);
    if (cell.has(mark::wrapped) && !isReal(to) && widthOf(to) == 64)
        return converted(asIndex(moment, cell), from, to);
    if (!cell.isKnown || !cell.isIndex() || isReal(from) || to == Scalar::Bool)
        return result;

    // Below zero, size_t wraps and comes back.
    const auto exact = cell.integer(from == Scalar::ULong ? Scalar::Long : from);
    if (to == Scalar::Float) {
        const auto ids = Wide{volumeOf(m_geometry.global)} + std::ranges::max(m_geometry.offset);
        const bool isId = exact > 0 && (!cell.has(mark::scaled) || exact <= 4 * ids);
        if (isId && static_cast<Wide>(result.real()) != exact) {
            m_rounding = {moment.site, exact, static_cast<Wide>(result.real()), to};
            result.marks |= mark::rounded;
            reportRounding(moment, false);
        }
    } else if (!isReal(to) && widthOf(to) < widthOf(from) && exact > mostOf(to)) {
        const auto* conversion = dyn_cast<CastExpr>(moment.site);
        const auto* operand = conversion ? conversion->getSubExpr()->IgnoreParenImpCasts() : nullptr;
        const bool isId = operand && builtinName(operand).starts_with("get_global_");
        result.marks |= mark::scrambled;
        if (widthOf(to) == 32 || (widthOf(to) == 16 && isa<ImplicitCastExpr>(moment.site)))
            noteWrap(moment, exact, to, result);
        if (isId && widthOf(to) == 32)
            return asIndex(moment, result);
    }
    return result;
}

Cell NumberWatch::asIndex(const WalkPosition& moment, const Cell& cell)
{
    if (!cell.has(mark::wrapped) || !cell.isKnown || moment.certainty == Certainty::Doubtful)
        return cell;
    m_hasOverflowed = true;
    report("int-overflow", {m_wrap.site, moment.certainty}, isSigned(m_wrap.type), [&] {
        return fmt::format("in work-item {}, {} is {}, which {} wraps to {}; use {}", m_item.name(m_geometry),
                           m_findings.quote(m_wrap.site), m_wrap.exact, nameOf(m_wrap.type), m_wrap.kept,
                           widerThan(m_wrap.type));
    });
    return Cell::unknown(cell.bits, (cell.marks & ~mark::wrapped) | mark::opaque);
}

void NumberWatch::stored(const WalkPosition& moment, const Cell& cell)
{
    if (cell.has(mark::rounded))
        reportRounding(moment, true);
}

/// As a factor in a formula, an index can bear rounding. As a result, or as an index again, it cannot.
void NumberWatch::reportRounding(const WalkPosition& moment, bool isKept)
{
    report("float-precision", {m_rounding.site, moment.certainty}, isKept, [&] {
        const auto id = m_item.name(m_geometry);
        const auto instance = id == fmt::to_string(m_rounding.exact)
            ? fmt::format("work-item {}", id)
            : fmt::format("in work-item {}, {} = {}", id, m_findings.quote(m_rounding.site), m_rounding.exact);
        return fmt::format("{} {} {}, since a float holds whole numbers only up to 2^24; keep it in an integer, or use "
                           "double",
                           instance, isKept ? "is stored as" : "becomes", m_rounding.kept);
    });
}

void NumberWatch::counterWraps(const WalkPosition& moment, const VarDecl* counter, Scalar type, std::int64_t stride,
                               const Expr* condition)
{
    report("int-overflow", moment, isSigned(type) && widthOf(type) >= 32, [&] {
        const auto passing =
            fmt::format("in work-item {}, '{}' passes {}, the {} that {} holds", m_item.name(m_geometry),
                        counter->getNameAsString(), stride > 0 ? mostOf(type) : leastOf(type),
                        stride > 0 ? "most" : "least", nameOf(type));
        return fmt::format("{}{}; use {}", passing,
                           condition ? fmt::format(", while {} is still true", m_findings.quote(condition)) : "",
                           stride < 0 && !isSigned(type) ? "a signed counter" : widerThan(type));
    });
}

} // namespace leash::checker
