#include "core/kernel/rewriter/Distance.h"

#include <algorithm>
#include <cmath>

namespace leash::rewriter {
namespace {

/// A sum of products of parts that are not themselves sums or products.
class Polynomial {
public:
    bool hasCancelled = false;

    void add(const Formula& formula, double factor)
    {
        for (auto& term : termsOf(formula)) {
            term.factor *= factor;
            add(std::move(term));
        }
    }

    /// Looks inside the parts that are left, the largest first, for more that cancel.
    Formula resolved(int splitsLeft)
    {
        for (auto term = largestToOpen(splitsLeft); term != m_terms.end(); term = largestToOpen(splitsLeft)) {
            const auto factor = term->factor;
            const auto part = term->parts.front();
            m_terms.erase(term);
            if (part.kind != Kind::Named)
                return split(part, factor, splitsLeft - 1);
            add(part.operands.front(), factor);
        }
        auto sum = Formula::constant(0);
        for (const auto& [factor, parts] : m_terms) {
            auto product = Formula::constant(factor);
            for (const auto& part : parts)
                product = Formula::of(Kind::Product, std::move(product), part);
            sum = Formula::of(Kind::Sum, std::move(sum), std::move(product));
        }
        return sum;
    }

private:
    struct Term {
        double factor = 1;
        std::vector<Formula> parts;
    };
    using Terms = std::vector<Term>;

    static Terms termsOf(const Formula& formula)
    {
        constexpr std::size_t mostTerms = 16;
        const auto kind = formula.kind;
        if (kind == Kind::Constant)
            return {{formula.number}};
        if (kind == Kind::Unsigned)
            return termsOf(formula.operands[0]);
        if (kind != Kind::Sum && kind != Kind::Difference && kind != Kind::Product)
            return {{1, {formula}}};

        auto left = termsOf(formula.operands[0]);
        const auto right = termsOf(formula.operands[1]);
        if (kind != Kind::Product) {
            for (const auto& [factor, parts] : right)
                left.push_back({kind == Kind::Sum ? factor : -factor, parts});
            return left;
        }
        if (left.size() * right.size() > mostTerms)
            return {{1, {formula}}};
        Terms products;
        for (const auto& one : left) {
            for (const auto& other : right) {
                auto& product = products.emplace_back(Term{one.factor * other.factor, one.parts});
                product.parts.insert(product.parts.end(), other.parts.begin(), other.parts.end());
            }
        }
        return products;
    }

    void add(Term term)
    {
        const auto like = std::ranges::find_if(
            m_terms, [&](const Term& known) { return std::ranges::is_permutation(known.parts, term.parts); });
        if (like == m_terms.end() || !std::ranges::all_of(term.parts, isOneValue)) {
            m_terms.push_back(std::move(term));
            return;
        }
        hasCancelled |= !term.parts.empty() && like->factor * term.factor < 0;
        like->factor += term.factor;
        if (like->factor == 0)
            m_terms.erase(like);
    }

    Terms::iterator largestToOpen(int splitsLeft)
    {
        const auto sizeToOpen = [&](const Term& term) {
            const auto kind = term.parts.size() == 1 ? term.parts[0].kind : Kind::Constant;
            const bool splits = kind == Kind::Least || kind == Kind::Greatest || kind == Kind::Either;
            return kind == Kind::Named || (splits && splitsLeft > 0) ? term.parts[0].size() : 0;
        };
        const auto largest = std::ranges::max_element(m_terms, {}, sizeToOpen);
        return largest != m_terms.end() && sizeToOpen(*largest) > 0 ? largest : m_terms.end();
    }

    /// `min(a, b) - c` is `min(a - c, b - c)`.
    Formula split(const Formula& part, double factor, int splitsLeft)
    {
        const auto with = [&](const Formula& operand) {
            auto branch = *this;
            branch.add(operand, factor);
            auto formula = branch.resolved(splitsLeft);
            hasCancelled |= branch.hasCancelled;
            return formula;
        };
        const bool turns = factor < 0 && part.kind != Kind::Either;
        const auto kind = !turns ? part.kind : part.kind == Kind::Least ? Kind::Greatest : Kind::Least;
        return Formula::of(kind, with(part.operands[0]), with(part.operands[1]));
    }

    Terms m_terms;
};

} // namespace

bool isOneValue(const Formula& formula)
{
    return formula.kind == Kind::Named
        || (formula.kind != Kind::Either && formula.kind != Kind::Unknown
            && std::ranges::all_of(formula.operands, isOneValue));
}

Formula distanceBetween(const Formula& from, const Formula& to)
{
    constexpr int mostSplits = 3;
    auto plain = Formula::of(Kind::Difference, to, from);
    Polynomial difference;
    difference.add(plain, 1);
    auto resolved = difference.resolved(mostSplits);
    // The polynomial leaves out that unsigned numbers wrap round, so it is used only where it says something.
    return difference.hasCancelled ? Formula::of(Kind::Least, std::move(plain), std::move(resolved)) : plain;
}

} // namespace leash::rewriter
