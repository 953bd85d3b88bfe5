#include "core/kernel/rewriter/Bisection.h"

#include "core/kernel/rewriter/CountedLoop.h"

#include <bit>
#include <random>

namespace leash::rewriter {
namespace {

/// Binary searches are written in dozens of ways, and some of those never end. So the loop's arithmetic on its limits
/// is run here, from many starts and along all of its branches. That says something about all starts because
/// only sums, halvings and small constants are allowed, which treat large ranges as they do small ones.
class Rehearsal {
public:
    struct Unsuitable : std::exception {};

    Rehearsal(const Loop& loop, const Expr* test, const Variables& variables)
        : m_loop(loop)
        , m_test(test)
        , m_variables(variables)
    {
        follow(test);
    }

    /// Throws if the loop is of another kind, or does not end in time.
    unsigned mostTrips()
    {
        constexpr unsigned smallStarts = 200;
        constexpr unsigned largeStarts = 12;
        if (m_limits.empty() || findAny<LabelStmt>(m_loop.body))
            throw Unsuitable();
        for (unsigned start = 0; start < largeStarts + smallStarts; ++start)
            run(startUpTo(start < largeStarts ? 1 << 30 : 6), start < largeStarts ? 4 : 64);
        return m_bits + 2;
    }

private:
    using Values = std::map<const VarDecl*, std::int64_t>;
    using Courses = std::vector<Values>; // one for each way through the branches so far

    /// Finds the variables that the test depends on.
    void follow(const Stmt* value)
    {
        forEach<DeclRefExpr>(value, [&](const DeclRefExpr* use) {
            const auto* variable = dyn_cast<VarDecl>(use->getDecl());
            if (!variable || !isPrivate(variable) || m_variables.escapes(variable)
                || !variable->getType()->isIntegerType())
                throw Unsuitable();
            if (llvm::is_contained(m_limits, variable))
                return;
            m_limits.push_back(variable);
            m_bits = std::max(m_bits, m_variables.context().getIntWidth(variable->getType()));
            for (const Stmt* part : {m_loop.body, static_cast<const Stmt*>(m_loop.step)}) {
                forEachAssignment(part, [&](const VarDecl* target, const Expr* assigned) {
                    if (target == variable)
                        follow(assigned);
                });
            }
        });
    }

    Values startUpTo(unsigned largest)
    {
        Values values;
        for (const auto* variable : m_limits) {
            const auto* start = startOf(m_loop, variable, m_variables);
            const auto known = start ? constantValue(m_variables.context(), start) : std::nullopt;
            const bool isNegative = variable->getType()->isSignedIntegerType() && m_random() % 4 == 0;
            const auto size = static_cast<std::int64_t>(m_random() % largest);
            values[variable] = fitted(known.value_or(isNegative ? -size : size), variable->getType());
        }
        return values;
    }

    void run(const Values& start, std::size_t mostCourses)
    {
        std::uint64_t largest = 0;
        for (const auto& [variable, value] : start)
            largest = std::max<std::uint64_t>(largest, std::abs(value));
        const auto mostTrips = static_cast<unsigned>(std::bit_width(largest)) + 3;

        Courses courses{start};
        for (unsigned trips = 0;; ++trips) {
            if (trips > 0 || !isa<DoStmt>(m_loop.statement))
                std::erase_if(courses, [&](const Values& values) { return valueOf(m_test, values) == 0; });
            if (courses.empty())
                return;
            if (trips == mostTrips)
                throw Unsuitable();
            std::ranges::shuffle(courses, m_random);
            courses.resize(std::min(courses.size(), mostCourses));
            perform(m_loop.body, courses);
            merge(std::exchange(m_continuing, {}), courses);
            perform(m_loop.step, courses);
        }
    }

    static void merge(const Courses& more, Courses& courses)
    {
        for (const auto& values : more) {
            if (!llvm::is_contained(courses, values))
                courses.push_back(values);
        }
    }

    void perform(const Stmt* statement, Courses& courses)
    {
        if (!statement)
            return;
        if (isa<ContinueStmt, BreakStmt, ReturnStmt, GotoStmt>(statement)) {
            if (isa<ContinueStmt>(statement))
                merge(courses, m_continuing);
            courses.clear();
        } else if (const auto* block = dyn_cast<CompoundStmt>(statement)) {
            for (const auto* part : block->body())
                perform(part, courses);
        } else if (const auto* branch = dyn_cast<IfStmt>(statement)) {
            checkLeavesLimitsAlone(branch->getCond());
            auto others = courses;
            perform(branch->getThen(), courses);
            perform(branch->getElse(), others);
            merge(others, courses);
        } else if (const auto* expression = dyn_cast<Expr>(statement)) {
            for (const auto* part : operandsOf(expression, BO_Comma))
                assign(part, courses);
        } else if (isa<DeclStmt>(statement)) {
            for (const auto* variable : variablesOf(statement))
                declare(variable, courses);
        } else {
            checkLeavesLimitsAlone(statement);
        }
    }

    void declare(const VarDecl* variable, Courses& courses) const
    {
        if (!llvm::is_contained(m_limits, variable) || !variable->hasInit()) {
            checkLeavesLimitsAlone(variable->getInit());
            return;
        }
        for (auto& values : courses)
            values[variable] = valueOf(variable->getInit(), values);
    }

    void assign(const Expr* expression, Courses& courses) const
    {
        const auto* variable = targetOf(expression) ? namedVariable(targetOf(expression)) : nullptr;
        if (!llvm::is_contained(m_limits, variable)) {
            checkLeavesLimitsAlone(expression);
            return;
        }
        const auto* assignment = dyn_cast<BinaryOperator>(expression);
        for (auto& values : courses) {
            auto value = values.at(variable);
            if (!assignment)
                value += cast<UnaryOperator>(expression)->isIncrementOp() ? 1 : -1;
            else if (assignment->isCompoundAssignmentOp())
                value = combined(BinaryOperator::getOpForCompoundAssignment(assignment->getOpcode()), value,
                                 assignment->getRHS(), values);
            else
                value = valueOf(assignment->getRHS(), values);
            values[variable] = fitted(value, variable->getType());
        }
    }

    void checkLeavesLimitsAlone(const Stmt* code) const
    {
        if (ownContinue(code) || llvm::any_of(m_limits, [&](auto* limit) { return countWrites(code, limit) > 0; }))
            throw Unsuitable();
    }

    std::int64_t valueOf(const Expr* expression, const Values& values) const
    {
        constexpr std::uint64_t largestConstant = 4;
        expression = expression->IgnoreParens();
        if (const auto* literal = dyn_cast<IntegerLiteral>(expression);
            literal && literal->getValue().ule(largestConstant))
            return literal->getValue().getSExtValue();
        if (const auto* use = dyn_cast<DeclRefExpr>(expression))
            return values.at(cast<VarDecl>(use->getDecl()));
        if (const auto* conversion = dyn_cast<CastExpr>(expression))
            return fitted(valueOf(conversion->getSubExpr(), values), expression->getType());
        if (const auto* binary = dyn_cast<BinaryOperator>(expression))
            return fitted(combined(binary->getOpcode(), valueOf(binary->getLHS(), values), binary->getRHS(), values),
                          binary->getType());
        throw Unsuitable();
    }

    std::int64_t combined(BinaryOperatorKind operation, std::int64_t left, const Expr* rightOperand,
                          const Values& values) const
    {
        const auto right = valueOf(rightOperand, values);
        const bool isByConstant = isa<IntegerLiteral>(rightOperand->IgnoreParenImpCasts()) && right > 0;
        switch (operation) {
        case BO_Add: return left + right;
        case BO_Sub: return left - right;
        case BO_Div: return isByConstant ? left / right : throw Unsuitable();
        case BO_Shr: return isByConstant ? left >> right : throw Unsuitable();
        case BO_LT: return left < right;
        case BO_LE: return left <= right;
        case BO_GT: return left > right;
        case BO_GE: return left >= right;
        case BO_NE: return left != right;
        default: throw Unsuitable();
        }
    }

    /// A wider type is taken to wrap round earlier than it does, so that sums cannot overflow here.
    std::int64_t fitted(std::int64_t value, QualType type) const
    {
        constexpr unsigned widestFollowed = 48;
        const auto bits = type->isIntegerType() ? m_variables.context().getIntWidth(type) : throw Unsuitable();
        const llvm::APInt narrow(std::min(bits, widestFollowed), value);
        return type->isSignedIntegerType() ? narrow.getSExtValue() : static_cast<std::int64_t>(narrow.getZExtValue());
    }

    const Loop& m_loop;
    const Expr* m_test;
    const Variables& m_variables;
    std::vector<const VarDecl*> m_limits;
    unsigned m_bits = 0;
    Courses m_continuing;
    std::mt19937 m_random; // NOLINT(bugprone-random-generator-seed): the verdict must be the same each time
};

} // namespace

std::optional<double> tripsOfBisection(const Loop& loop, const Variables& variables)
{
    if (!loop.condition || findIn(loop.condition, targetOf))
        return std::nullopt;
    for (const auto* test : operandsOf(loop.condition, BO_LAnd)) {
        try {
            return Rehearsal(loop, test, variables).mostTrips();
        } catch (const Rehearsal::Unsuitable&) {
            continue;
        }
    }
    return std::nullopt;
}

} // namespace leash::rewriter
