#include "core/kernel/checker/UndefinedValues.h"

#include "core/kernel/rewriter/Syntax.h"

namespace leash::checker {
namespace {

std::string_view consequenceOf(UndefinedValues::Use use)
{
    using enum UndefinedValues::Use;
    switch (use) {
    case Branch: return "decides a branch";
    case Address: return "goes into an address";
    case Update: return "is what an atomic operation starts from";
    case Result: return "goes into a result";
    case PartOfResult: return "is part of a result";
    default: return "is passed on in local memory";
    }
}

} // namespace

Marks UndefinedValues::markFor(const Origin& origin, Marks among)
{
    for (; among != 0; among &= among - 1) {
        auto& kept = m_origins.at(std::countr_zero(among));
        if (kept.site && kept.site != origin.site)
            continue;
        if (!kept.site || kept.item.position != origin.item.position)
            kept = origin;
        return among & -among;
    }
    return 0;
}

Marks UndefinedValues::ofUnsetRead(const Expr* site, const Object::Description& object, const Cell& address)
{
    return markFor({site, m_item, &object, address}, mark::unset);
}

Marks UndefinedValues::ofMissingReturn(const CallExpr* call)
{
    return markFor({call, m_item}, mark::unset);
}

Marks UndefinedValues::ofDivision(const WalkPosition& moment, bool mayBeDropped)
{
    if (moment.certainty == Certainty::Doubtful)
        return 0;
    const Origin origin{moment.site, m_item};
    if (!mayBeDropped)
        report(origin, false, [] { return ""; });
    return markFor(origin, mark::quotient);
}

void UndefinedValues::use(const WalkPosition& moment, Marks marks, Use how)
{
    if (moment.certainty == Certainty::Doubtful)
        return;
    const bool isError = moment.certainty == Certainty::Certain && how != Use::PartOfResult && how != Use::Shared;
    for (marks &= mark::undefined; marks != 0; marks &= marks - 1) {
        const auto& origin = m_origins.at(std::countr_zero(marks));
        report(origin, isError, [&] {
            const auto line = m_findings.lineOf(moment.site);
            return fmt::format(", and the value {}{}", consequenceOf(how),
                               line == m_findings.lineOf(origin.site) ? "" : " at " + line);
        });
    }
}

void UndefinedValues::useAsResult(const WalkPosition& moment, llvm::ArrayRef<Cell> value)
{
    const bool isWhole = llvm::all_of(value, [](const Cell& cell) { return cell.has(mark::unset); });
    for (const auto& cell : value) {
        use(moment, cell.marks & mark::unset, isWhole ? Use::Result : Use::PartOfResult);
        use(moment, cell.marks & mark::quotient, Use::Result);
    }
}

void UndefinedValues::report(const Origin& origin, bool isError, llvm::function_ref<std::string()> consequence)
{
    const auto where = origin.site->getExprLoc();
    const auto item = origin.item.number(m_geometry);
    if (origin.object) {
        m_findings.add({"uninitialised", origin.object->identity, isError, where, item},
                       [&] { return describeRead(origin, consequence()); });
        return;
    }
    if (const auto* call = dyn_cast<CallExpr>(origin.site)) {
        m_findings.add({"uninitialised", symbolOf(definitionOf(call)), isError, where, item}, [&] {
            return fmt::format(
                "in work-item {}, {} comes to its end without a `return`{}; return a value on every path",
                origin.item.name(m_geometry), m_findings.quote(call), consequence());
        });
        return;
    }
    m_findings.add({"division-by-zero", symbolOf(origin.site), isError, where, item}, [&] {
        return fmt::format("in work-item {}, {} divides by zero, which can give any integer{}; test {} first",
                           origin.item.name(m_geometry), m_findings.quote(origin.site), consequence(),
                           m_findings.quote(cast<BinaryOperator>(origin.site)->getRHS()));
    });
}

std::string UndefinedValues::describeRead(const Origin& origin, const std::string& consequence) const
{
    const auto& object = *origin.object;
    const auto item = origin.item.name(m_geometry);
    const bool isArray = object.size != object.elementSize;
    if (object.space == Space::Local) {
        return fmt::format("work-item {} reads {}, which no work-item of its group has set{}; local memory starts with "
                           "leftovers, so set all that is read, and then pass a barrier",
                           item, object.nameAt(origin.address), consequence);
    }
    return fmt::format("work-item {} reads {} before {} is set{}; give '{}' a value where it is declared{}", item,
                       isArray ? object.nameAt(origin.address) : m_findings.quote(origin.site),
                       origin.site->getType()->isScalarType() ? "it" : "all of it", consequence, object.name,
                       isArray ? ", as with `= {0}`" : "");
}

} // namespace leash::checker
