#include "core/kernel/checker/BuildCost.h"

#include "core/base/Text.h"
#include "core/kernel/rewriter/Flatten.h"
#include "core/kernel/rewriter/Syntax.h"

#include <cmath>

namespace leash::checker {
namespace {

/// Operations, once calls have been inlined and loops unrolled as asked.
constexpr double heavySize = 60'000;
constexpr double heavyBranchesWithBarriers = 10;

std::string formatAmount(double amount)
{
    return amount < 1e18 ? formatCount(static_cast<std::uint64_t>(amount)) : fmt::format("{:.0e}", amount);
}

class Weigher {
public:
    explicit Weigher(const ASTContext& context)
        : m_context(context)
    {
    }

    BuildCost costOf(const FunctionDecl* kernel)
    {
        const double size = sizeOf(kernel->getBody(), true);
        m_heaviest.load = m_heaviestSize * 8 > size ? size / heavySize : 0;

        // Compilers for CPUs copy all that follows a branch with a barrier, once for each side.
        std::vector<const Stmt*> branches;
        forEach<IfStmt>(kernel->getBody(), [&](const IfStmt* branch) {
            if (findIn(branch, isBarrier) && !constantValue(m_context, branch->getCond()))
                branches.push_back(branch);
        });
        const double load = std::exp2(static_cast<double>(branches.size()) - heavyBranchesWithBarriers);
        if (branches.size() < 3 || load <= m_heaviest.load)
            return m_heaviest;
        return {
            branches.front()->getBeginLoc(),
            fmt::format("{} branches with barriers follow from here, and some compilers double their work for each; "
                        "take the barriers out of the branches, or make the branches a loop",
                        branches.size()),
            load};
    }

private:
    /// What `#pragma unroll` asks of a loop, or 1.
    double copiesOf(const Loop& loop) const
    {
        const auto& sources = m_context.getSourceManager();
        const char* start = sources.getCharacterData(sources.getExpansionLoc(loop.statement->getBeginLoc()));
        const std::string_view text(start, strnlen(start, 256));
        const auto hint = hintOf(text);
        if (hint.find("unroll") == std::string_view::npos || hint.find("nounroll") != std::string_view::npos
            || hint.find("disable") != std::string_view::npos)
            return 1;
        const auto digits = hint.find_first_of("0123456789");
        const bool hasCount = digits != std::string_view::npos;
        const double asked = hasCount ? std::strtod(&hint[digits], nullptr) : 1;

        const auto counters = variablesOf(loop.init);
        const auto* first = dyn_cast_or_null<BinaryOperator>(loop.init);
        const auto* test = dyn_cast_or_null<BinaryOperator>(loop.condition);
        const auto* stride = dyn_cast_or_null<CompoundAssignOperator>(loop.step);
        const auto from = constantValue(m_context,
                                        !counters.empty() ? counters[0]->getInit()
                                            : first       ? first->getRHS()
                                                          : nullptr);
        const auto to = constantValue(m_context, test ? test->getRHS() : nullptr);
        const bool adds = stride && (stride->getOpcode() == BO_AddAssign || stride->getOpcode() == BO_SubAssign);
        const std::int64_t by =
            adds ? constantValue(m_context, stride->getRHS()).value_or(0) : isa_and_nonnull<UnaryOperator>(loop.step);
        if (!from || !to || by == 0)
            return asked;
        const double span = std::abs(static_cast<double>(*to) - static_cast<double>(*from))
            + (test->getOpcode() == BO_LE || test->getOpcode() == BO_GE);
        const double trips = std::ceil(span / std::abs(static_cast<double>(by)));
        return std::max(hasCount ? std::min(trips, asked) : trips, 1.0);
    }

    double copiesInNest(const Stmt* code) const
    {
        double most = 1;
        for (const auto* child : code->children())
            most = child ? std::max(most, copiesInNest(child)) : most;
        const auto loop = Loop::of(code);
        return loop ? most * copiesOf(*loop) : most;
    }

    static std::size_t depthOfNest(const Stmt* code)
    {
        std::size_t depth = 0;
        for (const auto* child : code->children())
            depth = child ? std::max(depth, depthOfNest(child)) : depth;
        return depth + Loop::of(code).has_value();
    }

    /// With `blames`, what is large is remembered. Nothing inside it is then blamed too.
    double sizeOf(const Stmt* code, bool blames)
    {
        const auto loop = Loop::of(code);
        const double copies = loop ? copiesOf(*loop) : 1;
        double size = isa<BinaryOperator, UnaryOperator, CallExpr, ArraySubscriptExpr>(code) ? 1 : 0;
        for (const auto* child : code->children())
            size += child ? sizeOf(child, blames && copies == 1) : 0;
        size *= copies;

        const auto* callee = isa<CallExpr>(code) ? definitionOf(cast<CallExpr>(code)) : nullptr;
        if (callee) {
            if (!m_sizes.contains(callee))
                m_sizes[callee] = sizeOf(callee->getBody(), true);
            size += m_sizes[callee];
        }
        if (!blames || size <= m_heaviestSize * (loop && copies > 1 ? 1 : 2) || !(loop || callee))
            return size;
        m_heaviestSize = size;
        m_heaviest.where = code->getBeginLoc();
        if (callee) {
            m_heaviest.text = fmt::format("this call of {} inlines to {} operations; call it from a loop rather than "
                                          "from many places, or mark it __attribute__((noinline))",
                                          callee->getNameAsString(), formatAmount(size));
        } else if (copies > 1) {
            m_heaviest.text =
                fmt::format("#pragma unroll asks for {} copies of this loop's innermost body; unroll only "
                            "the innermost loop, or give the pragma a count",
                            formatAmount(copiesInNest(code)));
        } else {
            const auto depth = depthOfNest(code);
            m_heaviest.text = fmt::format("this {} is the largest part of the kernel; keep it from being unrolled with "
                                          "#pragma unroll 1, or split it",
                                          depth > 1 ? fmt::format("nest of {} loops", depth) : "loop");
        }
        return size;
    }

    const ASTContext& m_context;
    std::map<const FunctionDecl*, double> m_sizes;
    BuildCost m_heaviest;
    double m_heaviestSize = 0;
};

} // namespace

BuildCost buildCostOf(const FunctionDecl* kernel)
{
    return Weigher(kernel->getASTContext()).costOf(kernel);
}

} // namespace leash::checker
