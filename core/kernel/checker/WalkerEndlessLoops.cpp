#include "core/base/Text.h"
#include "core/kernel/checker/Walker.h"

namespace leash::checker {
namespace {

/// The statements from a label to the last that jumps back to it, as a loop's body. Null if they hold another label,
/// since a turn could then skip a declaration, or begin in the middle.
const Stmt* bodyOfJumpsTo(const LabelStmt* label, ArrayRef<const Stmt*> fromLabel, const ASTContext& context)
{
    const auto jumpsBack = [&](const Stmt* node) {
        return isa<GotoStmt>(node) && cast<GotoStmt>(node)->getLabel()->getStmt() == label;
    };
    while (!findIn(fromLabel.back(), jumpsBack))
        fromLabel = fromLabel.drop_back();
    // A jump that is always made is no exit.
    if (jumpsBack(fromLabel.back()))
        fromLabel = fromLabel.drop_back();

    std::vector<Stmt*> statements;
    for (const auto* statement : fromLabel) {
        if (findIn(statement, [&](const Stmt* node) { return isa<LabelStmt>(node) && node != label; }))
            return nullptr;
        statements.push_back(const_cast<Stmt*>(statement));
    }
    return CompoundStmt::Create(context, statements, {}, label->getBeginLoc(), fromLabel.back()->getEndLoc());
}

} // namespace

/// Stands for all that steers a loop in private memory, if all of that is known.
std::optional<std::uint64_t> Walker::stateOf(const Steering& steering)
{
    llvm::SmallVector<ObjectId, 8> objects;
    for (const auto* variable : steering.variables)
        objects.push_back(objectOf(variable));
    std::uint64_t state = 0;
    for (std::size_t i = 0; i < objects.size(); ++i) {
        const auto fingerprint = m_objects[objects[i]].fingerprint([&](ObjectId pointee) {
            if (steering.followsPointers && describe(pointee).space == Space::Private
                && !llvm::is_contained(objects, pointee))
                objects.push_back(pointee);
        });
        if (!fingerprint)
            return std::nullopt;
        state = mix(state, *fingerprint);
    }
    return state;
}

/// At the end of a turn: whether the loop is back where it was at the milestone. That moves on at every power of two,
/// so a cycle of any length is found within three times the turns that it takes to close (Brent's method).
bool Walker::isBackAt(Milestone& milestone, const LoopFacts& facts, std::uint64_t turn)
{
    auto state = stateOf(facts.steering);
    // An exit that could not be decided has changed the path.
    if (state)
        state = mix(*state, path().symbol);
    if (state && state == milestone.state)
        return true;
    if (std::has_single_bit(turn))
        milestone = {state, turn, m_walk.accesses.size()};
    return false;
}

/// False if the loop may end all the same, by what it stores or polls in shared memory.
bool Walker::noteCycle(const Loop& loop, const LoopFacts& facts, const Milestone& milestone, std::uint64_t turn)
{
    const auto& steering = facts.steering;
    bool isProven = !steering.mayRoundOtherwise;
    std::set<ObjectId> stored;
    const auto accesses = ArrayRef(m_walk.accesses).drop_front(milestone.accesses);
    for (const auto& access : accesses) {
        if (access.writes())
            stored.insert(access.address.object);
    }
    for (const auto& access : accesses) {
        if (access.kind == Access::Kind::Write || !steering.nodes.contains(access.site))
            continue;
        if (access.isVolatile || access.isAtomic() || stored.contains(access.address.object))
            return false;
        isProven &= !describe(access.address.object).mayBeStoredTo;
    }

    const bool hasExit = facts.leaves || (loop.condition && !constantValue(m_context, loop.condition));
    reportEndless(loop, isProven && hasExit, [&]() -> std::string {
        if (!hasExit)
            return "it has no exit; give it one, unless it is meant to run until it is cancelled";
        std::vector<std::string> values;
        for (const auto* variable : steering.variables) {
            const auto& shape = m_shapes.of(variable->getType());
            const auto cell = m_objects[objectOf(variable)].read(0, shape.scalar());
            if (llvm::is_contained(facts.changed, variable) && values.size() < 4) {
                const bool isNumber = shape.parts.size() == 1 && cell.isKnown && cell.object == 0;
                values.push_back(variable->getNameAsString() + (isNumber ? " = " + toText(cell, shape.scalar()) : ""));
            }
        }
        if (values.empty() && !steering.followsPointers)
            return "nothing that its exit depends on changes in it; advance its counter";
        return fmt::format("after every {} it is back at {}; handle that case, or limit the turns",
                           turn - milestone.turn == 1 ? "turn" : formatCount(turn - milestone.turn) + " turns",
                           values.empty() ? "the same state" : fmt::format("{}", fmt::join(values, ", ")));
    });
    if (isProven && path().certainty == Certainty::Certain)
        throw Stop();
    return true;
}

void Walker::noteJumpBack(ArrayRef<const Stmt*> fromLabel, JumpsBack& jumps)
{
    if (jumps.label != m_label)
        jumps = {m_label};
    const auto [body, isNew] = m_jumpBodies.try_emplace(m_label);
    if (isNew)
        body->second = bodyOfJumpsTo(m_label, fromLabel, m_context);
    if (!body->second)
        return;

    const Loop loop{.statement = m_label, .body = body->second};
    const auto& facts = m_loops.try_emplace(m_label, loop, m_scopes.function).first->second;
    if (!isBackAt(jumps.milestone, facts, ++jumps.count))
        return;
    if (noteCycle(loop, facts, jumps.milestone, jumps.count))
        throw Stop();
    jumps.milestone = {};
}

/// For cycles that are too long to be run: a counter that wraps round and round without ever meeting its bound.
void Walker::checkMeetsBound(const Loop& loop, const LoopFacts& facts, const VarDecl* counter, const Cell& value,
                             std::int64_t stride)
{
    const auto* test = facts.bounds.size() == 1 ? dyn_cast<BinaryOperator>(facts.bounds[0]) : nullptr;
    if (!test || !test->isComparisonOp() || facts.hasOtherExits)
        return;
    const auto* bound = namedVariable(test->getLHS()) == counter ? test->getRHS()
        : namedVariable(test->getRHS()) == counter               ? test->getLHS()
                                                                 : nullptr;
    if (!bound || !facts.isInvariant(bound) || bound->getType()->isFloatingType())
        return;

    const auto type = m_shapes.of(counter->getType()).scalar();
    if (test->isRelationalOp()) {
        auto& object = m_objects[objectOf(counter)];
        const auto holdsAt = [&](Wide extreme) {
            object.write(0, type, Cell::ofInteger(type, extreme));
            const bool holds = tryOut(test).isSameAs({1});
            object.write(0, type, value);
            return holds;
        };
        // A wider signed counter does not wrap, but overflows.
        const bool wraps = counter->getType()->isIntegerType() && (!isSigned(type) || widthOf(type) < 32);
        if (wraps && holdsAt(leastOf(type)) && holdsAt(mostOf(type)) && holdsAt(0)) {
            reportEndless(loop, true, [&] {
                return fmt::format("{} is true of every {}; give '{}' a type that can pass the bound",
                                   m_findings.quote(test), nameOf(type), counter->getNameAsString());
            });
        }
        return;
    }

    // An even stride never changes the lowest bits.
    const auto end = tryOut(bound);
    const auto step = static_cast<std::uint64_t>(stride);
    if (!end.isKnown || end.object != value.object || (end.bits - value.bits) % (step & -step) == 0)
        return;
    reportEndless(loop, true, [&] {
        return fmt::format("'{}' steps over {} and never equals it; test with {} instead", counter->getNameAsString(),
                           end.object == 0 ? toText(end, m_shapes.of(bound).scalar()) : m_findings.quote(bound),
                           (stride > 0) == (bound == test->getRHS()) ? "<" : ">");
    });
}

/// A float that only grows, and that `test` compares by `!=`, cannot come back to a bound that it has passed.
void Walker::checkPassesBound(const Loop& loop, const BinaryOperator* test, ObjectId counter)
{
    const auto value = m_objects[counter].read(0, Scalar::Float);
    const auto end = tryOut(test->getRHS());
    if (!value.isKnown || !end.isKnown || value.real() <= end.real())
        return;
    reportEndless(loop, true, [&] {
        return fmt::format(
            "{} is rounded as it grows, and passes {} without equalling it; count in an integer, or test "
            "with <",
            m_findings.quote(test->getLHS()), toText(end, m_shapes.of(test->getRHS()).scalar()));
    });
}

void Walker::reportEndless(const Loop& loop, bool isProven, llvm::function_ref<std::string()> reason)
{
    const auto certainty = path().certainty;
    if (certainty == Certainty::Doubtful)
        return;
    const auto& geometry = m_launch.geometry;
    m_footprint.insert(loop.statement);
    m_findings.add(
        {"endless-loop", symbolOf(loop.statement), isProven && certainty == Certainty::Certain,
         loop.statement->getBeginLoc(), m_walk.item.number(geometry)},
        [&] { return fmt::format("work-item {} never leaves this loop: {}", m_walk.item.name(geometry), reason()); });
}

} // namespace leash::checker
