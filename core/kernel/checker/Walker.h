#pragma once

#include "core/kernel/checker/LoopFacts.h"
#include "core/kernel/checker/NumberWatch.h"
#include "core/kernel/checker/Shapes.h"
#include "core/kernel/checker/Stores.h"
#include "core/kernel/checker/UndefinedValues.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace leash::checker {

/// Runs one work-item at a time over a kernel's syntax tree, as if it were the first to run.
///
/// What other work-items may have stored is unknown. A branch on an unknown value is taken both ways, and a long loop
/// is run for its first and last turns. So whatever happens on a certain path happens in the real launch.
class Walker {
public:
    Walker(const FunctionDecl* kernel, const KnownLaunch& launch, const Stores& stores, Findings& findings);

    /// What a walk cannot know of local memory on its own may have been learnt from earlier walks of its whole group.
    Walk walk(const WorkItem& item, Effort effort, UndefinedReads undefinedReads = {});

    UndefinedValues& undefined() { return m_undefined; }
    const Object::Description& describe(ObjectId object) const { return m_objects[object].about; }

private:
    /// How a statement ends, from the nearest destination to the furthest.
    enum class Flow { Normal, Continue, Break, Return, Goto };

    /// An undecided branch, in force until the scope that it may have left ends.
    struct Doubt {
        const void* scope = nullptr;
        std::size_t journalSize = 0;
        Path path;
    };

    /// Where each kind of jump leads. A scope is known by the address of something that lasts as long as it does.
    struct Scopes {
        const void* ofContinue = nullptr;
        const void* ofBreak = nullptr;
        const void* ofReturn = nullptr;
        bool breakIsNearest = false;
        std::uint64_t calls = 0;
        const FunctionDecl* function = nullptr;
    };

    struct Place {
        Cell address;
        const Expr* site = nullptr;
        llvm::SmallVector<Component, 0> lanes; // if it is not the whole of the site's type
    };

    /// The end of an earlier turn of a loop.
    struct Milestone {
        std::optional<std::uint64_t> state;
        std::uint64_t turn = 0;
        std::size_t accesses = 0;
    };

    /// The jumps back to one label that a block has made in a row.
    struct JumpsBack {
        const LabelStmt* label = nullptr;
        std::uint64_t count = 0;
        Milestone milestone;
    };

    /// The turns of a loop that were left out.
    struct Gap {
        double turns = 0;
        double operationsPerTurn = 0; // before it
        double operationsSoFar = 0;
        std::uint64_t turnsAfter = 0;
    };

    /// Thrown where a walk cannot go on.
    struct Stop : std::exception {};

    // Walker.cpp: objects, and where the walk is.
    void bindArguments();
    ObjectId add(Object::Description description);
    ObjectId objectOf(const VarDecl* variable);
    ObjectId temporaryFor(const Expr* expression);
    void initialise(ObjectId object, std::int64_t offset, const Expr* value);
    void assign(ObjectId object, QualType type, const Value& value);
    void step();
    void count(double operations);
    WalkPosition now(const Expr* site) const;

    // WalkerAccesses.cpp
    Value load(const Place& place);
    void store(const Place& place, const Value& value, bool adds = false);
    Cell read(const Cell& address, Scalar type, const Expr* site, Access::Kind kind = Access::Kind::Read);
    void write(const Cell& address, Scalar type, const Cell& cell, const Expr* site,
               Access::Kind kind = Access::Kind::Write);
    bool isInBounds(const Cell& address, Scalar type, const Expr* site, bool writes);
    void checkAlignment(const Cell& address, QualType type, const Expr* site);
    Marks undefinedAt(const Cell& address, Scalar type, const Expr* site);
    void record(Access access);
    bool followsFromOverflow(const Cell& address) const;
    void loseTrack();
    void synchronise();
    void forgetShared(std::uint64_t symbol);
    void forgetPointedTo(std::uint64_t symbol);

    // WalkerExpressions.cpp
    Value valueOf(const Expr* expression);
    Cell tryOut(const Expr* expression);
    Place placeOf(const Expr* expression, bool isAccessed = true);
    Cell targetOfPointer(const Expr* pointer, const Cell& address, const Expr* site, bool isAccessed);
    Place lanesOf(const ExtVectorElementExpr* expression);
    Value unknownValue(const Expr* expression, std::uint64_t symbol, unsigned marks);
    Cell truthOf(const Expr* condition);
    Cell branchOn(const Expr* condition);
    Cell truthOf(const Cell& cell, Scalar type) const;

    // WalkerOperators.cpp
    Value convert(const CastExpr* conversion);
    Value reinterpret(const Value& value, const Expr* from, const Expr* to);
    Value unary(const UnaryOperator* expression);
    Value binary(const BinaryOperator* expression);
    Value logical(const BinaryOperator* expression);
    Value update(const Expr* expression, const Expr* target, BinaryOperatorKind operation, const Expr* operand);
    Value choose(const AbstractConditionalOperator* expression);
    Value compute(const Expr* site, BinaryOperatorKind operation, QualType type, const Value& a, const Value& b);
    Cell advanced(const Cell& pointer, const Cell& index, std::int64_t stride, const Expr* site);

    // WalkerStatements.cpp
    Flow run(const Stmt* statement);
    Flow runFrom(const CompoundStmt* block, const Stmt* const* first);
    Flow runSwitch(const SwitchStmt* statement);
    void declare(const VarDecl* variable);
    Value call(const CallExpr* expression, const FunctionDecl* callee);
    Flow either(const Cell& condition, llvm::function_ref<Flow()> ifTrue, llvm::function_ref<Flow()> ifFalse);
    Path pathFor(const Cell& condition, bool isDoubtful);
    void doubtUntil(const void* scope, const Path& path);
    const void* scopeOf(Flow flow) const;
    Flow close(const void* scope, Flow flow);
    Path path() const;

    // WalkerLoops.cpp
    Flow runLoop(const Loop& loop);
    Flow runTurns(const Loop& loop, const LoopFacts& facts, Gap& gap);
    void skipMeetings(const Loop& loop, std::size_t firstMeeting, std::uint64_t turns, std::uint64_t skipped);
    std::optional<std::uint64_t> skipTurns(const Loop& loop, const LoopFacts& facts, const Value& before,
                                           std::uint64_t keep);
    Value countersOf(const LoopFacts& facts);
    void forgetChanges(const Loop& loop, const LoopFacts& facts);
    void abandon(const Loop& loop, const LoopFacts& facts);
    void checkRealCounter(const Loop& loop, const LoopFacts& facts);
    bool endsAtOnce(const Loop& loop, const LoopFacts& facts);
    bool noteWait(const Loop& loop, const LoopFacts& facts, std::size_t firstAccess, bool mayEndAtOnce);

    // WalkerEndlessLoops.cpp
    std::optional<std::uint64_t> stateOf(const Steering& steering);
    bool isBackAt(Milestone& milestone, const LoopFacts& facts, std::uint64_t turn);
    bool noteCycle(const Loop& loop, const LoopFacts& facts, const Milestone& milestone, std::uint64_t turn);
    void noteJumpBack(llvm::ArrayRef<const Stmt*> fromLabel, JumpsBack& jumps);
    void checkMeetsBound(const Loop& loop, const LoopFacts& facts, const VarDecl* counter, const Cell& value,
                         std::int64_t stride);
    void checkPassesBound(const Loop& loop, const BinaryOperator* test, ObjectId counter);
    void reportEndless(const Loop& loop, bool isProven, llvm::function_ref<std::string()> reason);

    // WalkerBuiltins.cpp
    Value builtin(const CallExpr* expression);
    std::optional<Cell> workItemFunction(StringRef name, llvm::ArrayRef<Value> arguments) const;
    void meet(const CallExpr* barrier, const Cell& fences);
    Value atomic(const CallExpr* expression, llvm::ArrayRef<Value> arguments);
    Value transferVector(const CallExpr* expression, llvm::ArrayRef<Value> arguments);

    const FunctionDecl* m_kernel;
    const ASTContext& m_context;
    const KnownLaunch& m_launch;
    const Stores& m_stores;
    Findings& m_findings;
    Shapes m_shapes;
    NumberWatch m_numbers;
    UndefinedValues m_undefined;
    std::map<const Stmt*, LoopFacts> m_loops;
    std::map<const LabelStmt*, const Stmt*> m_jumpBodies;

    std::deque<Object> m_objects; // none has the number 0
    std::vector<ObjectId> m_shared;
    llvm::DenseMap<const void*, ObjectId> m_objectIds;
    std::vector<Value> m_arguments;

    // Of the walk that is under way.
    Walk m_walk;
    UndefinedReads m_undefinedReads;
    Scopes m_scopes;
    std::vector<Doubt> m_doubts;
    std::vector<ObjectId> m_journal; // stored to while in doubt
    llvm::SmallPtrSet<const Stmt*, 32> m_footprint;
    Value m_result;
    const LabelStmt* m_label = nullptr;
    const Stmt* m_branch = nullptr;
    std::uint64_t m_meeting = 0;
    std::uint64_t m_localFence = 0;
    std::uint64_t m_globalFence = 0;
    bool m_isTrying = false;       // a condition is being tried out, and leaves no trace
    bool m_isSelecting = false;    // the operands of `select` are being worked out, of which it will drop one
    bool m_isSynchronised = false; // by means that are not followed, so that its accesses may well be in order
    bool m_hasTestedIndex = false; // in the last branch that can differ between work-items
};

} // namespace leash::checker
