#include "core/kernel/rewriter/LockStep.h"

#include "core/kernel/rewriter/CountedLoop.h"

namespace leash::rewriter {
namespace {

/// No GPU keeps more work-items than this in lock step.
constexpr std::int64_t widestWave = 64;

bool passesBarrier(const Stmt* code)
{
    return findIn<CallExpr>(code, [](const CallExpr* call) {
        const auto* callee = definitionOf(call);
        if (!callee)
            return isBarrier(call);
        return llvm::any_of(reachableFrom(callee),
                            [](const FunctionDecl* function) { return findIn(function->getBody(), isBarrier); });
    });
}

/// Sees shared memory as a table whose rows are as long as a group or a wave, so that neighbours share no column.
class Columns {
public:
    Columns(const Source& source, const Loop& loop, const Variables& variables)
        : m_source(source)
        , m_variables(variables)
        , m_counted(CountedLoop::of(loop, variables))
    {
    }

    /// Whether `other` is `own` and whole rows.
    bool isSame(const Expr* own, const Expr* other) const
    {
        auto rest = termsOf(other);
        for (const auto& term : termsOf(own)) {
            const auto same = llvm::find_if(rest, [&](const Term& candidate) {
                return candidate.isAdded == term.isAdded && textOf(candidate.value) == textOf(term.value);
            });
            if (same == rest.end())
                return false;
            rest.erase(same);
        }
        return llvm::all_of(rest, [&](const Term& term) { return isWholeRows(term.value); });
    }

    std::string_view textOf(const Expr* expression) const
    {
        return m_source.text(m_source.rangeOf(expression->IgnoreParenImpCasts()));
    }

private:
    struct Term {
        const Expr* value;
        bool isAdded;
    };

    /// Looks through conversions, and through variables that only name a value.
    const Expr* meaningOf(const Expr* expression) const
    {
        expression = expression->IgnoreParenCasts();
        const auto* variable = namedVariable(expression);
        return variable && variable->hasInit() && m_variables.isReplayable(variable) ? meaningOf(variable->getInit())
                                                                                     : expression;
    }

    bool isWholeRows(const Expr* expression) const
    {
        if (const auto number = constantValue(m_variables.context(), expression))
            return *number % widestWave == 0;
        expression = meaningOf(expression);
        if (const auto* product = dyn_cast<BinaryOperator>(expression); product && product->getOpcode() == BO_Mul)
            return isWholeRows(product->getLHS()) || isWholeRows(product->getRHS());
        return builtinName(expression) == "get_local_size"
            && constantValue(m_variables.context(), cast<CallExpr>(expression)->getArg(0)) == 0;
    }

    std::vector<Term> termsOf(const Expr* expression, bool isAdded = true) const
    {
        expression = meaningOf(expression);
        if (const auto* start = startOfWalkByRows(namedVariable(expression)))
            return termsOf(start, isAdded);
        const auto* sum = dyn_cast<BinaryOperator>(expression);
        if (!sum || !sum->isAdditiveOp())
            return {{expression, isAdded}};
        auto terms = termsOf(sum->getLHS(), isAdded);
        llvm::append_range(terms, termsOf(sum->getRHS(), isAdded == (sum->getOpcode() == BO_Add)));
        return terms;
    }

    const Expr* startOfWalkByRows(const VarDecl* variable) const
    {
        if (!m_counted || m_counted->counter != variable || !m_counted->isLinear() || !m_counted->stride
            || !m_counted->start || !isWholeRows(m_counted->stride))
            return nullptr;
        const auto isFixed = [&](const VarDecl* other) { return m_variables.isFixed(other); };
        return m_variables.isRepeatable(m_counted->start, isFixed) ? m_counted->start : nullptr;
    }

    const Source& m_source;
    const Variables& m_variables;
    std::optional<CountedLoop> m_counted;
};

} // namespace

bool exchangesInLockStep(const Source& source, const Loop& loop, const Variables& variables)
{
    const auto isNeighbour = [&](const ArraySubscriptExpr* own, const ArraySubscriptExpr* other) {
        const Columns columns(source, loop, variables);
        return columns.textOf(other->getBase()) == columns.textOf(own->getBase())
            && !columns.isSame(own->getIdx(), other->getIdx());
    };
    const auto exchanges = [&](const Stmt* node) {
        const auto* own = dyn_cast_or_null<ArraySubscriptExpr>(targetOf(node));
        if (!own || !(isIn(LangAS::opencl_local, own->getType()) || own->getType().isVolatileQualified())
            || !variables.isInvariant(own->getIdx(), loop.statement)
            || constantValue(variables.context(), own->getIdx()))
            return false;
        return findIn(loop.body,
                      [&](const Stmt* reader) {
                          const auto* other = dyn_cast_or_null<ArraySubscriptExpr>(loadedBy(reader));
                          return other && isNeighbour(own, other);
                      })
            != nullptr;
    };
    return findIn(loop.body, exchanges) && !passesBarrier(loop.body);
}

} // namespace leash::rewriter
