#include "core/base/Text.h"
#include "core/kernel/checker/NumberWatch.h"
#include "core/kernel/rewriter/Syntax.h"

#include <cmath>

namespace leash::checker {
namespace {

/// Past this many, a float has no bits left for an addend of the usual size.
constexpr double mostAdditions = 0x1p24;
constexpr double tolerableError = 0.01;

/// What adding `addend` to zero `count` times comes to. Between two powers of two, each addition adds the same.
float repeatedSum(float addend, double count)
{
    float sum = 0;
    while (count >= 1 && sum + addend != sum && std::isfinite(sum)) {
        const float previous = std::exchange(sum, sum + addend);
        count -= 1;
        const double gain = (sum + addend) - sum;
        if (previous == 0 || std::ilogb(previous) != std::ilogb(sum) || gain == 0)
            continue;
        const double room = std::floor((std::ldexp(2.0, std::ilogb(sum)) - sum) / gain) - 2;
        const double turns = std::clamp(room, 0.0, std::floor(count));
        sum = static_cast<float>(sum + turns * gain);
        count -= turns;
    }
    return sum;
}

double numberIn(const Cell& cell, Scalar type)
{
    return isReal(type) ? cell.real() : static_cast<double>(cell.integer(type));
}

} // namespace

void NumberWatch::add(const WalkPosition& moment, const Total& total, const Cell& addend)
{
    if ((total.type != Scalar::Float && total.type != Scalar::Int) || (total.type == Scalar::Int && !total.addend))
        return;
    const auto [index, isNew] = m_sumIndices.try_emplace(moment.site, m_sums.size());
    if (isNew)
        m_sums.push_back({.moment = moment, .total = total, .last = addend});
    auto& sum = m_sums[index->second];
    if (total.assignedAt != sum.total.assignedAt) {
        judge(sum);
        sum = {.moment = moment, .total = total, .last = addend};
    }
    sum.isScattered |= !total.address.isKnown || !total.address.isSameAs(sum.total.address);
    sum.isSteady &= addend.isKnown && addend.isSameAs(sum.last);
    const double previous = numberIn(sum.last, total.type);
    const double current = numberIn(addend, total.type);
    sum.isOneSided &= addend.isKnown && !addend.has(mark::scrambled) && previous * current >= 0;
    sum.moment.certainty = std::max(sum.moment.certainty, moment.certainty);

    // Half of a straight line between the two ends stays below the sum of the usual, convex, series.
    sum.estimate += current + sum.pending * (previous + current) / (sum.isSteady ? 2 : 4);
    sum.count += 1 + std::exchange(sum.pending, 0);
    sum.last = addend;
}

NumberWatch::Counts NumberWatch::sums() const
{
    Counts counts;
    for (const auto& sum : m_sums)
        counts.push_back(sum.count + sum.pending);
    return counts;
}

void NumberWatch::skip(const Counts& before, std::int64_t firstStep, double times)
{
    for (std::size_t i = 0; i < m_sums.size(); ++i) {
        auto& sum = m_sums[i];
        const double earlier = sum.moment.step <= firstStep && i < before.size() ? before[i] : 0;
        if (sum.total.assignedAt <= firstStep)
            sum.pending += (sum.count + sum.pending - earlier) * times;
    }
}

void NumberWatch::end()
{
    for (const auto& sum : m_sums)
        judge(sum);
}

void NumberWatch::judge(const Sum& sum)
{
    const auto& total = sum.total;
    if (sum.isScattered || sum.count < 2 || (total.type == Scalar::Float && sum.count < mostAdditions / 64))
        return;
    const auto* variable = rootVariable(total.target);
    if (variable && findIn<DeclRefExpr>(total.addend, [&](const auto* name) { return name->getDecl() == variable; }))
        return;
    const auto count = formatCount(std::llround(std::min(sum.count, 0x1p62)));

    if (total.type == Scalar::Int) {
        if (sum.isOneSided && std::abs(sum.estimate) > 0x1p31 && !m_hasOverflowed) {
            report("int-overflow", sum.moment, false, [&] {
                return fmt::format("in work-item {}, {} additions take {} to about {:.1e}, which does not fit in int; "
                                   "use long",
                                   m_item.name(m_geometry), count, m_findings.quote(total.target), sum.estimate);
            });
        }
        return;
    }

    constexpr std::string_view remedy = "add up in blocks, use a compensated (Kahan) sum, or use double";
    if (sum.isSteady) {
        const auto addend = static_cast<float>(std::abs(sum.last.real()));
        const double exact = addend * std::round(sum.count);
        const float actual = repeatedSum(addend, std::round(sum.count));
        if (std::abs(actual - exact) > exact * tolerableError || (actual + addend == actual && actual < exact)) {
            report("float-precision", sum.moment, false, [&] {
                return fmt::format("{} additions of {} to {} come to {}, not {:.8g}; {}", count, addend,
                                   m_findings.quote(total.target), actual, exact, remedy);
            });
        }
    } else if (sum.count > mostAdditions) {
        report("float-precision", sum.moment, false, [&] {
            return fmt::format("work-item {} makes {} additions to {}, and after 2^24 a float loses terms whole; {}",
                               m_item.name(m_geometry), count, m_findings.quote(total.target), remedy);
        });
    }
}

std::optional<Cell> NumberWatch::stallOf(ObjectId variable) const
{
    const auto addsToIt = [&](const Sum& sum) { return sum.total.address.object == variable; };
    const auto sum = std::ranges::find_if(m_sums, addsToIt);
    if (std::ranges::count_if(m_sums, addsToIt) != 1 || sum->total.type != Scalar::Float || !sum->isSteady
        || sum->count < 2 || !(sum->last.real() > 0))
        return std::nullopt;
    return Cell::ofReal(Scalar::Float, repeatedSum(static_cast<float>(sum->last.real()), 4 * mostAdditions));
}

void NumberWatch::counterStalls(const WalkPosition& moment, const VarDecl* counter, const Cell& stall)
{
    report("float-precision", moment, false, [&] {
        return fmt::format(
            "'{}' stops growing at {}, where {} is still true, so the loop never ends; count in an integer",
            counter->getNameAsString(), toText(stall, Scalar::Float), m_findings.quote(moment.site));
    });
}

} // namespace leash::checker
