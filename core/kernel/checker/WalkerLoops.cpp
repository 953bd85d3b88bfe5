#include "core/kernel/checker/Walker.h"

namespace leash::checker {
namespace {

/// A group's work-items can be compared only if all of them run the same turns of a loop with a barrier.
constexpr std::uint64_t turnsWithBarriers = 6;

/// Enough for a loop that halves or doubles its counter.
constexpr std::uint64_t turnsOfUncountedLoop = 66;

/// By then, variables that only pass values on have settled.
constexpr std::uint64_t turnsOfWait = 4;

/// The first number from 0 to `most` for which `holds` is false, or one more than `most`.
std::uint64_t firstToFail(std::uint64_t most, llvm::function_ref<bool(std::uint64_t)> holds)
{
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    for (; holds(high); high = std::min(2 * high + 1, most)) {
        low = high + 1;
        if (high == most)
            return low;
    }
    while (low < high) {
        const auto middle = low + (high - low) / 2;
        holds(middle) ? low = middle + 1 : high = middle;
    }
    return low;
}

} // namespace

Walker::Flow Walker::runLoop(const Loop& loop)
{
    const auto& facts = m_loops.try_emplace(loop.statement, loop, m_scopes.function).first->second;
    run(loop.init);
    const llvm::SaveAndRestore scopes(m_scopes);
    m_scopes.ofBreak = &scopes;
    m_scopes.ofContinue = &facts;
    m_scopes.breakIsNearest = false;
    Gap gap;
    const auto flow = close(&scopes, runTurns(loop, facts, gap));
    // Turns often grow or shrink, so those left out count as the cheaper of their neighbours.
    if (gap.turns > 0) {
        const double perTurnAfter = (m_walk.operations - gap.operationsSoFar) / static_cast<double>(gap.turnsAfter);
        count(gap.turns * std::min(gap.operationsPerTurn, perTurnAfter));
    }
    return flow == Flow::Break ? Flow::Normal : flow;
}

Walker::Flow Walker::runTurns(const Loop& loop, const LoopFacts& facts, Gap& gap)
{
    const bool mayEndAtOnce = endsAtOnce(loop, facts);
    const auto firstStep = m_walk.steps;
    const auto firstAccess = m_walk.accesses.size();
    const auto firstMeeting = m_walk.meetings.size();
    const auto firstOperations = m_walk.operations;
    const auto sums = m_numbers.sums();
    std::optional<std::uint64_t> lastTurn;
    Milestone milestone;
    bool hasTriedToSkip = false;
    for (std::uint64_t turn = 1;; ++turn) {
        const auto before = hasTriedToSkip ? Value{} : countersOf(facts);
        const bool isWholeTurn = turn > 1 || !isa<DoStmt>(loop.statement);
        const auto truth = loop.condition && isWholeTurn ? branchOn(loop.condition) : Cell{1};
        if (truth.isSameAs({}))
            return Flow::Normal;
        if (!truth.isKnown)
            doubtUntil(m_scopes.ofBreak, pathFor(truth, true));
        if (const auto flow = close(m_scopes.ofContinue, run(loop.body)); flow > Flow::Continue)
            return flow;
        run(loop.step);

        const bool repeats = truth.isKnown && isBackAt(milestone, facts, turn);
        const bool mayWait = !facts.watched.empty() && (turn == turnsOfWait || !truth.isKnown || repeats);
        if ((mayWait && noteWait(loop, facts, firstAccess, mayEndAtOnce)) || !truth.isKnown || turn == lastTurn)
            break;
        // A counter that is back has wrapped, which comes out when its turns are counted.
        if (repeats && !hasTriedToSkip)
            skipTurns(loop, facts, before, std::numeric_limits<std::uint64_t>::max());
        if (repeats && noteCycle(loop, facts, milestone, turn))
            break;
        if (repeats)
            milestone = {};
        const auto spent = m_walk.steps - firstStep;
        const bool isLong = facts.hasBarrier ? turn >= turnsWithBarriers : spent > m_walk.effort.perLoop;
        if (!isWholeTurn || !isLong || (!facts.watched.empty() && turn < turnsOfWait))
            continue;

        if (!std::exchange(hasTriedToSkip, true)) {
            const std::uint64_t keep = facts.hasBarrier || turn > 2 ? 2 : 1;
            if (const auto skipped = skipTurns(loop, facts, before, keep)) {
                const auto turns = static_cast<double>(turn);
                gap = {static_cast<double>(*skipped), (m_walk.operations - firstOperations) / turns, m_walk.operations,
                       keep};
                m_numbers.skip(sums, firstStep, gap.turns / turns);
                if (facts.hasBarrier && *skipped > 0)
                    skipMeetings(loop, firstMeeting, turn, *skipped);
                lastTurn = turn + keep + 1;
            }
        }
        const bool isDear = !facts.hasBarrier && spent > 8 * m_walk.effort.perLoop;
        if (!lastTurn && (turn >= turnsOfUncountedLoop || isDear)) {
            checkRealCounter(loop, facts);
            break;
        }
    }
    abandon(loop, facts);
    return Flow::Normal;
}

/// Lets one arrival stand for the barriers of the turns that are left out, after so many `turns` have been run.
void Walker::skipMeetings(const Loop& loop, std::size_t firstMeeting, std::uint64_t turns, std::uint64_t skipped)
{
    auto through = path();
    if (m_walk.meetings.size() - firstMeeting < turns)
        through.certainty = Certainty::Doubtful;
    const auto* barrier = firstMeeting < m_walk.meetings.size() ? m_walk.meetings.back().barrier : nullptr;
    if (barrier)
        m_walk.meetings.push_back({barrier, skipped, through, loop.condition});
    m_isSynchronised |= !barrier;
    for (auto* symbol : {&m_meeting, &m_localFence, &m_globalFence})
        *symbol = mix(*symbol, skipped);
}

Value Walker::countersOf(const LoopFacts& facts)
{
    Value cells;
    for (const auto& counter : facts.counters)
        cells.push_back(
            m_objects[objectOf(counter.variable)].read(0, m_shapes.of(counter.variable->getType()).scalar()));
    return cells;
}

/// Moves on to the last `keep` turns, given the counters `before` the turn that has just been run. It says how many
/// turns it has left out, or nothing if it cannot count them.
std::optional<std::uint64_t> Walker::skipTurns(const Loop& loop, const LoopFacts& facts, const Value& before,
                                               std::uint64_t keep)
{
    const auto start = countersOf(facts);
    const auto typeOf = [&](std::size_t i) { return m_shapes.of(facts.counters[i].variable->getType()).scalar(); };
    const auto strideOf = [&](std::size_t i) {
        const auto spare = 64 - widthOf(typeOf(i));
        return static_cast<std::int64_t>((start[i].bits - before[i].bits) << spare) >> spare;
    };
    const auto roomOf = [&](std::size_t i) {
        const auto end = strideOf(i) > 0 ? mostOf(typeOf(i)) : leastOf(typeOf(i));
        return (end - start[i].integer(typeOf(i))) / strideOf(i);
    };
    const auto moves = [&](std::size_t i) { return start[i].isKnown && before[i].isKnown && strideOf(i) != 0; };
    const auto moveTo = [&](std::uint64_t turns) {
        for (std::size_t i = 0; i < start.size(); ++i) {
            auto cell = Cell::ofInteger(typeOf(i), start[i].bits + turns * strideOf(i), start[i].marks | mark::counts);
            cell.object = start[i].object;
            if (start[i].isKnown && before[i].isKnown)
                m_objects[objectOf(facts.counters[i].variable)].write(0, typeOf(i), cell);
        }
    };

    std::optional<std::size_t> firstToWrap;
    for (std::size_t i = 0; i < start.size(); ++i) {
        if (facts.counters[i].isTested && !moves(i))
            return std::nullopt;
        if (facts.counters[i].isTested && (!firstToWrap || roomOf(i) < roomOf(*firstToWrap)))
            firstToWrap = i;
    }
    if (!firstToWrap)
        return std::nullopt;

    checkMeetsBound(loop, facts, facts.counters[*firstToWrap].variable, start[*firstToWrap], strideOf(*firstToWrap));

    // A test for inequality holds until the counter has come to the other side.
    bool testsInequality = false;
    std::vector<std::optional<bool>> sides(facts.bounds.size());
    const auto holds = [&](std::uint64_t turns) {
        const llvm::SaveAndRestore trying(m_isTrying, true);
        moveTo(turns);
        bool all = true;
        for (std::size_t i = 0; i < facts.bounds.size() && all; ++i) {
            const auto* binary = dyn_cast<BinaryOperator>(facts.bounds[i]);
            if (binary && binary->isRelationalOp()) {
                all = valueOf(binary)[0].isSameAs({1});
                continue;
            }
            const bool compares = binary && binary->getOpcode() == BO_NE;
            const auto* left = compares ? binary->getLHS() : facts.bounds[i];
            const auto a = valueOf(left)[0];
            const auto b = compares ? valueOf(binary->getRHS())[0] : Cell{};
            const bool isBelow = applied(BO_LT, m_shapes.of(left).scalar(), a, b).bits != 0;
            all = a.isKnown && b.isKnown && a.bits != b.bits && sides[i].value_or(isBelow) == isBelow;
            sides[i] = sides[i].value_or(isBelow);
            testsInequality = true;
        }
        moveTo(0);
        return all;
    };
    const auto most = static_cast<std::uint64_t>(std::min(roomOf(*firstToWrap), Wide{1} << 62));
    const auto turns = firstToFail(most, holds);
    const auto momentOf = [&](std::size_t i) {
        auto moment = now(facts.counters[i].update);
        moment.certainty = facts.hasOtherExits ? Certainty::Doubtful : moment.certainty;
        return moment;
    };
    if (turns > most) {
        if (const auto i = *firstToWrap; !testsInequality && most == roomOf(i))
            m_numbers.counterWraps(momentOf(i), facts.counters[i].variable, typeOf(i), strideOf(i), loop.condition);
        return std::nullopt;
    }
    if (turns <= keep)
        return 0;

    const auto skipped = turns - keep;
    forgetChanges(loop, facts);
    if (facts.hasOtherExits || !holds(skipped))
        doubtUntil(m_scopes.ofBreak, {Certainty::Doubtful});
    if (facts.returns)
        doubtUntil(m_scopes.ofReturn, {Certainty::Doubtful});
    moveTo(skipped);
    for (std::size_t i = 0; i < start.size(); ++i) {
        const auto id = objectOf(facts.counters[i].variable);
        m_journal.push_back(id);
        if (moves(i) && start[i].object == 0 && isSigned(typeOf(i)) && roomOf(i) < skipped) {
            m_numbers.counterWraps(momentOf(i), facts.counters[i].variable, typeOf(i), strideOf(i), nullptr);
            m_objects[id].forget(0, 0);
        }
    }
    return skipped;
}

void Walker::forgetChanges(const Loop& loop, const LoopFacts& facts)
{
    if (facts.jumps)
        throw Stop();
    const auto symbol = symbolOf(loop.statement);
    m_walk.isUniform = false;
    for (const auto* variable : facts.changed) {
        auto& object = m_objects[objectOf(variable)];
        facts.accumulated.contains(variable) ? object.blur(symbol, 0) : object.forget(symbol, 0);
    }
    if (facts.changesCallers)
        forgetPointedTo(symbol);
    if (facts.storesToShared || facts.hasBarrier)
        forgetShared(symbol);
}

/// Goes on after a loop as if it had ended somehow.
void Walker::abandon(const Loop& loop, const LoopFacts& facts)
{
    forgetChanges(loop, facts);
    if (facts.returns)
        doubtUntil(m_scopes.ofReturn, {Certainty::Doubtful});
    m_isSynchronised |= facts.hasBarrier;
}

/// Asks whether the condition still holds once a floating-point counter has stopped growing.
void Walker::checkRealCounter(const Loop& loop, const LoopFacts& facts)
{
    const auto* test =
        dyn_cast_or_null<BinaryOperator>(loop.condition ? loop.condition->IgnoreParenImpCasts() : nullptr);
    const auto* variable = test && test->isComparisonOp() ? namedVariable(test->getLHS()) : nullptr;
    if (!variable || facts.leaves || test->HasSideEffects(m_context) || !facts.isInvariant(test->getRHS()))
        return;
    const auto id = objectOf(variable);
    const auto stall = m_numbers.stallOf(id);
    if (stall && test->getOpcode() == BO_NE && facts.isUpdatedOnce(variable))
        checkPassesBound(loop, test, id);
    if (!stall || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE))
        return;
    const auto moment = now(test);
    m_objects[id].write(0, Scalar::Float, *stall);
    if (tryOut(test).isSameAs({1}))
        m_numbers.counterStalls(moment, variable, *stall);
}

/// Whether what may be a wait is over before it starts, as it is for the work-item whose turn comes first.
bool Walker::endsAtOnce(const Loop& loop, const LoopFacts& facts)
{
    const auto mayStore = [&](const Stmt* node) {
        return targetOf(node) || !storedThrough(m_context, node).empty()
            || (isa<CallExpr>(node) && definitionOf(cast<CallExpr>(node)));
    };
    return !facts.watched.empty() && loop.condition && !findIn(loop.condition, mayStore)
        && tryOut(loop.condition).isSameAs({});
}

bool Walker::noteWait(const Loop& loop, const LoopFacts& facts, std::size_t firstAccess, bool mayEndAtOnce)
{
    const auto accesses = ArrayRef(m_walk.accesses).drop_front(firstAccess);
    const Access* poll = nullptr;
    for (const auto& access : accesses) {
        if (!facts.watched.contains(access.site))
            continue;
        const bool changesItself = llvm::any_of(accesses, [&](const Access& other) {
            return other.address.object == access.address.object && other.writes()
                && other.kind != Access::Kind::LockAttempt;
        });
        if (changesItself)
            return false;
        const auto rankOf = [&](const Access& one) {
            return std::pair(describe(one.address.object).mayBeStoredTo, one.kind);
        };
        if (!poll || rankOf(access) > rankOf(*poll))
            poll = &access;
    }
    if (!poll)
        return false;
    // A loop that works on, and plainly reads what nobody stores to, is not waiting: it has failed to move on.
    const bool isFixed = !describe(poll->address.object).mayBeStoredTo;
    if (isFixed && !facts.onlyWaits && poll->value.isKnown && !poll->isVolatile && !poll->isAtomic())
        return false;
    const bool isEndless = isFixed && path().certainty == Certainty::Certain;
    m_walk.waits.push_back({loop.statement, *poll, isEndless, !facts.onlyWaits, mayEndAtOnce});
    synchronise();
    if (isEndless)
        throw Stop();
    return true;
}

} // namespace leash::checker
