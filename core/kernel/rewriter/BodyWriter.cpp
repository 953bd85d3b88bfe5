#include "core/kernel/rewriter/BodyWriter.h"

#include "core/kernel/model/Pool.h"
#include "core/kernel/rewriter/Flatten.h"

#include <bit>

namespace leash::rewriter {
namespace {

/// A run costs a few operations of its own, which a light loop feels. A heavy one would only be slow to compile.
/// On AMD's cards, each iteration of a run holds a mask in scalar registers until the run ends.
unsigned iterationsInRun(double weight, TwinTarget target)
{
    constexpr double operationsInRun = 512;
    return std::bit_floor(
        static_cast<unsigned>(std::clamp(operationsInRun / weight, 8.0, target == TwinTarget::AmdGpu ? 8.0 : 32.0)));
}

std::string joined(std::initializer_list<std::string> parts, std::string_view joint)
{
    std::string text;
    for (const auto& part : parts)
        text += part.empty() || text.empty() ? part : std::string(joint) + part;
    return text;
}

bool hasOneExit(const Loop& loop, const LoopBudget& budget)
{
    return budget.replacedTest() == loop.condition->IgnoreParenImpCasts() && !hasEarlyExit(loop);
}

/// The loop or switch that a `break` leaves.
const Stmt* leftBy(const Stmt* jump, const Variables& variables)
{
    while (!isa<ForStmt, WhileStmt, DoStmt, SwitchStmt>(jump))
        jump = variables.parentOf(jump);
    return jump;
}

} // namespace

std::string tariffName(unsigned loop)
{
    return fmt::format("leash_tariff{}", loop % pool::loopClasses);
}

BodyWriter::BodyWriter(const Source& source, const CutPlan& plan, const Variables& variables,
                       const PointerKeeper& pointers, const StateCode& state, std::map<const Stmt*, double> unrollable,
                       TwinTarget target)
    : m_source(source)
    , m_plan(plan)
    , m_variables(variables)
    , m_pointers(pointers)
    , m_state(state)
    , m_unrollable(std::move(unrollable))
    , m_target(target)
{
}

std::string BodyWriter::statementsOf(const CompoundStmt* block, const Restored& restored)
{
    const auto lastStop = m_plan.stopsIn(block).value_or(CutPlan::StopRange{}).last;
    std::string result;
    std::string skipped; // the statements since the last one that a resuming work-item visits
    bool skipsCode = false;
    bool isOnRoute = lastStop != 0;
    auto previousEnd = m_source.rangeOf(block->getLBracLoc()).end;

    for (const auto* statement : block->body()) {
        // The gap holds the previous statement's semicolon, line directives, and pragmas, which may have to come first.
        const auto range = m_source.rangeOf(statement);
        const auto gap = m_source.text({std::exchange(previousEnd, range.end), range.begin});
        (statement == block->body_front() ? result : skipped) += gap;

        const auto stops = m_plan.stopsIn(statement);
        if (!isOnRoute || (!stops && !m_plan.isReplayed(statement))) {
            skipped += text(statement);
            skipsCode |= isOnRoute;
            continue;
        }
        if (std::exchange(skipsCode, false)) {
            const auto label = freshLabel();
            // For the barrier, see the frame in Resumer.cpp. Inside a loop it would slow a GPU, which does not need it.
            const bool rejoins = m_plan.teamwork() == Teamwork::InStep && m_target == TwinTarget::Cpu;
            skipped = fmt::format("if (leash_at) goto {0}; {1} {2}{0}:; ", label, skipped,
                                  rejoins ? "leash_barrier(CLK_LOCAL_MEM_FENCE); " : "");
        }
        result += std::exchange(skipped, "");
        if (!stops) {
            result += text(statement);
        } else if (stops->last == lastStop) {
            result += enterable(statement, restored);
            isOnRoute = false;
        } else {
            result += fmt::format("if (leash_at <= {}) {{ {} }}", stops->last, enterable(statement, restored));
        }
    }
    return result + skipped + std::string(m_source.text({previousEnd, m_source.rangeOf(block->getRBracLoc()).begin}));
}

std::string BodyWriter::text(const Stmt* node)
{
    if (auto replacement = replacementFor(node))
        return std::move(*replacement);
    return m_source.edited(m_source.rangeOf(node),
                           m_source.editsBelow(node, [&](const Stmt* part) { return replacementFor(part); }));
}

std::optional<std::string> BodyWriter::replacementFor(const Stmt* node)
{
    if (m_state.isLifted(node))
        return ";";
    if (isa<ReturnStmt>(node) && m_plan.teamwork() != Teamwork::None)
        return m_plan.teamwork() == Teamwork::InStep ? "goto leash_finished" : "goto leash_stopped";
    if (const auto* jump = dyn_cast<GotoStmt>(node);
        jump && m_openBudget && !contains(m_openBudget->loop, jump->getLabel()->getStmt()))
        return fmt::format("{}goto {}", m_openBudget->payment, jump->getLabel()->getName().str());
    if (isa<BreakStmt>(node) && m_openBudget && leftBy(node, m_variables) == m_openBudget->loop)
        return "goto " + m_openBudget->end;
    if (const auto updates = m_pointers.tagUpdatesAt(node); !updates.empty()) {
        const auto inner = m_source.editsBelow(node, [&](const Stmt* part) { return replacementFor(part); });
        return fmt::format("({}{})", updates, m_source.edited(m_source.rangeOf(node), inner));
    }
    return std::nullopt;
}

std::string BodyWriter::enterable(const Stmt* statement, const Restored& restored)
{
    const auto block = [&](const Stmt* body) {
        return fmt::format("{{{}}}", statementsOf(cast<CompoundStmt>(body), restored));
    };
    if (isa<CompoundStmt>(statement))
        return block(statement);
    if (const auto loop = Loop::of(statement))
        return enterableLoop(*loop, restored);

    if (const auto* branch = dyn_cast<IfStmt>(statement)) {
        const auto lastInThen = m_plan.stopsIn(branch->getThen()).value_or(CutPlan::StopRange{}).last;
        const auto condition = text(branch->getCond());
        const auto then = block(branch->getThen());
        return fmt::format("if (leash_at ? leash_at <= {} : !!({})) {}{}", lastInThen, condition, then,
                           branch->getElse() ? " else " + block(branch->getElse()) : "");
    }
    if (const auto* choice = dyn_cast<SwitchStmt>(statement)) {
        const auto label = freshLabel();
        return fmt::format("if (leash_at) goto {0}; switch ({1}) {{ {0}:; {2} }}", label, text(choice->getCond()),
                           block(choice->getBody()));
    }

    // A barrier. Only the work-item that comes back to it gets past.
    const auto stop = m_plan.stopsIn(statement).value_or(CutPlan::StopRange{}).first;
    return fmt::format("{{ if (!leash_at) {{ {} }} {} }}", departureFrom(stop), arrivalAt(stop, restored));
}

std::string BodyWriter::enterableLoop(const Loop& loop, Restored restored)
{
    const auto [first, last] = m_plan.stopsIn(loop.statement).value_or(CutPlan::StopRange{});
    if (!isa<ForStmt>(loop.statement) || loop.init)
        m_source.refuse(loop.statement->getBeginLoc(),
                        "it is not known how long this loop runs, and it could not be cut");
    const bool isStop = m_plan.stop(first).statement == loop.statement;
    const bool holdsStops = last > first || !isStop;

    // Restoring before the outermost loop keeps what does not change in a loop invariant for the compiler.
    auto result = fmt::format("{{ if (leash_at) {{ {}", restoreOnEntry(loop.statement, restored));
    if (isStop)
        result += fmt::format("if (leash_at == {}) {{ {} }} ", first, arrivalAt(first, restored));
    result += "} ";
    if (const auto budget = holdsStops ? std::nullopt : budgetFor(loop, first))
        return result + budgetedLoop(loop, *budget, first) + " }";

    const auto condition = loop.condition ? text(loop.condition) : "1";
    const auto step = loop.step ? text(loop.step) : "";
    const auto body = statementsOf(cast<CompoundStmt>(loop.body), restored);
    const auto entry = holdsStops ? fmt::format("leash_at || ({})", condition) : condition;
    if (!isStop)
        return result + fmt::format("for (; {}; {}) {{{}}} }}", entry, step, body);

    // Fuel is tested on the way back to the head: an iteration is always made, and a group in step is still together.
    const auto tariff = tariffName(m_plan.stop(first).loop.value_or(0));
    const auto round = fmt::format("leash_round{}", first);
    return result
        + fmt::format(
               "for (bool {0} = false;; {1}) {{ if ({0}) {{ if (leash_fuel <= {2}.x) {{ {3} }} leash_fuel -= {2}.x; }} "
               "if (!({4})) break; {{{5}}} }} }}",
               round, joined({step, round + " = true"}, ", "), tariff, departureFrom(first), entry, body);
}

std::optional<LoopBudget> BodyWriter::budgetFor(const Loop& loop, unsigned stop)
{
    auto budget =
        LoopBudget::of(loop, m_variables, fmt::format("leash_loop{}_", stop),
                       tariffName(m_plan.stop(stop).loop.value_or(0)), [&](const Expr* part) { return text(part); });
    if (budget && budget->dividesWide() && m_target == TwinTarget::AmdGpu)
        return std::nullopt;
    // Work-items in step must all see the same reason for leaving.
    return budget && m_plan.teamwork() == Teamwork::InStep && !hasOneExit(loop, *budget) ? std::nullopt : budget;
}

/// The loop's other exits go past the code that saves, so what is saved need not be kept alive for them.
std::string BodyWriter::budgetedLoop(const Loop& loop, const LoopBudget& budget, unsigned stop)
{
    const auto end = freshLabel();
    m_openBudget = {loop.statement, budget.payment(), end};
    const auto otherTests =
        m_source.edited(m_source.rangeOf(loop.condition), {{m_source.rangeOf(budget.replacedTest()), "1"}});
    const auto body = fmt::format("{{ if (!({})) goto {}; {} }}", otherTests, end, text(loop.body));
    m_openBudget.reset();

    const auto step = joined({loop.step ? text(loop.step) : "", budget.step()}, ", ");
    auto hint = hintOf(m_source.text(m_source.rangeOf(loop.statement)));
    if (hint.find_first_of("0123456789") == std::string_view::npos && hint.find("nounroll") == std::string_view::npos)
        hint = "";

    // Compilers leave a loop with several exits as it is, whatever the hint, so that one is unrolled by hand.
    std::string inRuns;
    const bool unrolls = hint.empty() && m_unrollable.contains(loop.statement);
    if (unrolls && hasOneExit(loop, budget)) {
        hint = " /*hint unroll 4 */";
    } else if (unrolls && !findAny<LabelStmt>(loop.body)) {
        // Clang would make a jump out of the counter's scope into a switch, which GPUs then run in every round.
        inRuns =
            fmt::format("uint leash_k; while ({0} >= {1}) for /*hint unroll */ (leash_k = 0; leash_k < {1}; {2}) {3} ",
                        budget.left(), iterationsInRun(m_unrollable.at(loop.statement), m_target),
                        joined({step, "++leash_k"}, ", "), body);
    }
    return fmt::format("{}{}for{} (; {}; {}) {} if ({}) {{ {} }} {}:; {}", budget.before(), inRuns, hint, budget.test(),
                       step, body, budget.ranOut(), departureFrom(stop), end, budget.payment());
}

std::string BodyWriter::restoreOnEntry(const Stmt* statement, Restored& restored) const
{
    const auto [first, last] = m_plan.stopsIn(statement).value_or(CutPlan::StopRange{});
    const auto& visible = m_plan.visibleAt(statement);
    std::string code;
    for (auto stop = first; stop <= last; ++stop) {
        for (const auto* variable : m_plan.stop(stop).saved) {
            if (llvm::is_contained(visible, variable) && m_pointers.canRestore(variable, visible)
                && restored.insert(variable).second)
                code += m_state.restore(variable, visible);
        }
    }
    return code;
}

std::string BodyWriter::arrivalAt(unsigned stop, const Restored& restored) const
{
    std::string code;
    for (const auto* variable : m_plan.stop(stop).saved) {
        if (!restored.contains(variable))
            code += m_state.restore(variable, m_plan.stop(stop).visible);
    }
    return code + "leash_at = 0;";
}

std::string BodyWriter::departureFrom(unsigned stop)
{
    const auto& here = m_plan.stop(stop);
    std::string code;
    for (const auto* variable : here.saved)
        code += m_state.save(variable, here.visible);
    if (!here.loop)
        return code + fmt::format("leash_at = {} | {}; goto leash_stopped;", stop, waitingFlag);

    // The outermost long loops count as equal parts of the kernel.
    std::vector<const Stmt*> phases;
    std::size_t phase = 0;
    for (const auto& other : m_plan.stops()) {
        if (other.loop && (phases.empty() || !contains(phases.back(), other.statement)))
            phases.push_back(other.statement);
        if (&other == &here)
            phase = phases.size() - 1;
    }
    const auto outermost = Loop::of(phases[phase]).value_or(Loop{});
    const auto progress = progressOf(outermost, m_variables, [&](const Expr* part) { return text(part); });
    return code
        + fmt::format("leash_progress = ({}.0f + {}) / {}.0f; leash_loop = {}; leash_at = {}; goto leash_stopped;",
                      phase, progress, phases.size(), *here.loop, stop);
}

std::string BodyWriter::freshLabel()
{
    return fmt::format("leash_route{}", ++m_labels);
}

} // namespace leash::rewriter
