#include "core/kernel/rewriter/Hazards.h"

#include "core/kernel/rewriter/LockStep.h"
#include "core/kernel/rewriter/Types.h"

namespace leash::rewriter {
namespace {

template <class T = Stmt, class Test>
const T* findReachable(const FunctionDecl* kernel, const Test& test)
{
    for (const auto* function : reachableFrom(kernel)) {
        if (const auto* found = findIn<T>(function->getBody(), [&](const T* node) { return test(node, function); }))
            return found;
    }
    return nullptr;
}

bool holdsPointers(QualType type)
{
    return hasPart(type, [](QualType part) { return part->isPointerType(); });
}

std::optional<std::string> obstacleToRange(const Source& source, const Stmt* node)
{
    if (isa<AsmStmt>(node))
        return "inline assembly can ask where in the launch it runs";
    if (isa<BlockExpr>(node) || builtinName(node) == "enqueue_kernel")
        return "blocks and device-side enqueue are not rewritten";
    if (const auto* reference = dyn_cast<DeclRefExpr>(node)) {
        const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
        if (variable && variable->hasGlobalStorage() && !isIn(LangAS::opencl_local, variable->getType())
            && !variable->getType().isConstant(source.context()))
            return fmt::format("a rewritten program would have its own copy of '{}'", variable->getNameAsString());
    }
    const auto* call = dyn_cast<CallExpr>(node);
    const auto* callee = call ? call->getDirectCallee() : nullptr;
    if (callee && !callee->isDefined() && !callee->isImplicit()
        && source.tryRangeOf(callee->getFirstDecl()->getLocation()) && !callee->getFirstDecl()->isImplicit())
        return fmt::format("'{}' is not defined in this source", callee->getNameAsString());
    return std::nullopt;
}

bool exposesAddress(const Stmt* node)
{
    if (const auto* bits = dyn_cast<AsTypeExpr>(node))
        return bits->getSrcExpr()->getType()->isPointerType();
    if (const auto* member = dyn_cast<MemberExpr>(node)) {
        const auto* record = cast<FieldDecl>(member->getMemberDecl())->getParent();
        return record->isUnion()
            && llvm::any_of(record->fields(), [](const FieldDecl* field) { return holdsPointers(field->getType()); });
    }
    const auto* conversion = dyn_cast<CastExpr>(node);
    if (!conversion || conversion->getCastKind() != CK_BitCast || !conversion->getType()->isPointerType())
        return conversion && conversion->getCastKind() == CK_PointerToIntegral;
    return holdsPointers(conversion->getType()->getPointeeType())
        || holdsPointers(conversion->getSubExpr()->getType()->getPointeeType());
}

std::optional<std::string> obstacleToResuming(const Source& source, const Stmt* node)
{
    const auto name = builtinName(node);
    if (name.contains("sub_group"))
        return fmt::format("{} relies on a sub-group running together", name.str());
    if (name.contains("work_group_") && !isBarrier(node))
        return fmt::format("{} is a work-group function that cannot be resumed", name.str());
    if (isBarrier(node) && source.text(source.rangeOf(node)).find("CLK_IMAGE_MEM_FENCE") != std::string_view::npos)
        return "a barrier with an image fence cannot be resumed";
    if (exposesAddress(node))
        return "an address is used as a number, and addresses can change between dispatches";
    if (const auto* loaded = loadedBy(node);
        loaded && loaded->getType().isVolatileQualified() && isIn(LangAS::opencl_local, loaded->getType()))
        return "volatile local memory suggests work-items that rely on running in lock step";
    if (isa<IndirectGotoStmt>(node))
        return "a computed goto cannot be resumed";
    return std::nullopt;
}

/// Whether some way into the loop avoids its head.
bool hasSideEntrance(const Loop& loop, const FunctionDecl* owner)
{
    const auto jumpsIn = [&](const Stmt* from, const Stmt* to) {
        return contains(loop.body, to) && !contains(loop.body, from);
    };
    return findAny<LabelStmt, SwitchCase>(loop.body) && findIn(owner->getBody(), [&](const Stmt* node) {
               if (const auto* jump = dyn_cast<GotoStmt>(node))
                   return jumpsIn(jump, jump->getLabel()->getStmt());
               const auto* choice = dyn_cast<SwitchStmt>(node);
               for (const auto* label = choice ? choice->getSwitchCaseList() : nullptr; label;
                    label = label->getNextSwitchCase()) {
                   if (jumpsIn(choice, label))
                       return true;
               }
               return false;
           });
}

/// Follows values that another group can change, through one loop, to see whether its exit depends on one.
class WaitFinder {
public:
    WaitFinder(const Loop& loop, const Variables& variables)
        : m_loop(loop)
        , m_variables(variables)
    {
    }

    bool waits()
    {
        if (CountedLoop::of(m_loop, m_variables)
            || findIn<CallExpr>(m_loop.statement, [&](auto* call) { return isRetry(call); }))
            return false;
        for (auto known = SIZE_MAX; std::exchange(known, m_watchers.size()) != m_watchers.size();) {
            for (const Stmt* part :
                 {static_cast<const Stmt*>(m_loop.condition), static_cast<const Stmt*>(m_loop.step), m_loop.body}) {
                forEachAssignment(part, [&](const VarDecl* variable, const Expr* value) {
                    if (watches(value) || isGovernedByWatch(value))
                        m_watchers.insert(variable);
                });
            }
        }
        return watches(m_loop.condition) || findIn(m_loop.body, [&](const Stmt* node) {
                   return isa<BreakStmt, ReturnStmt, GotoStmt, ContinueStmt>(node) && isGovernedByWatch(node);
               });
    }

private:
    static bool isShared(QualType type)
    {
        return !isIn(LangAS::opencl_local, type) && !isIn(LangAS::opencl_private, type);
    }

    bool readsOthers(const Stmt* node) const
    {
        if (const auto* loaded = loadedBy(node))
            return loaded->getType().isVolatileQualified() && isShared(loaded->getType());
        const auto* call = dyn_cast<CallExpr>(node);
        if (!isAtomic(node) || call->getNumArgs() == 0 || !call->getArg(0)->getType()->isPointerType()
            || !isShared(call->getArg(0)->getType()->getPointeeType()))
            return false;
        // Taking a number from a counter moves it on, which is no way to wait.
        const auto name = builtinName(call);
        const bool adds = (name.contains("_add") || name.contains("_sub"))
            && constantValue(m_variables.context(), call->getArg(1)) != 0;
        return !adds && !name.ends_with("_inc") && !name.ends_with("_dec");
    }

    bool watches(const Stmt* value) const
    {
        if (!value)
            return false;
        if (const auto* comma = dyn_cast<BinaryOperator>(value); comma && comma->isCommaOp())
            return watches(comma->getRHS());
        if (const auto* reference = dyn_cast<DeclRefExpr>(value))
            return m_watchers.contains(reference->getDecl());
        const auto* call = dyn_cast<CallExpr>(value);
        const auto* callee = call ? definitionOf(call) : nullptr;
        return readsOthers(value)
            || (callee && findReachable(callee, [&](const Stmt* node, auto) { return readsOthers(node); }))
            || llvm::any_of(value->children(), [&](const Stmt* child) { return watches(child); });
    }

    bool isGovernedByWatch(const Stmt* node) const
    {
        for (; node && node != m_loop.statement; node = m_variables.parentOf(node)) {
            const auto* branch = dyn_cast<IfStmt>(node);
            const auto* choice = dyn_cast<SwitchStmt>(node);
            if ((branch && watches(branch->getCond())) || (choice && watches(choice->getCond())))
                return true;
        }
        return false;
    }

    /// A compare-and-swap that tries something new each time fails only because another work-item got on.
    bool isRetry(const CallExpr* call) const
    {
        const auto name = builtinName(call);
        const auto changes = [&](unsigned argument) {
            return !m_variables.isInvariant(call->getArg(argument), m_loop.statement);
        };
        if (name.contains("compare_exchange"))
            return changes(0) || changes(2);
        return name.ends_with("_cmpxchg") && (changes(0) || changes(1));
    }

    const Loop& m_loop;
    const Variables& m_variables;
    std::set<const Decl*> m_watchers;
};

} // namespace

const Stmt* findRecursion(const FunctionDecl* kernel)
{
    std::map<const FunctionDecl*, bool> isOnStack;
    const std::function<const Stmt*(const FunctionDecl*)> search = [&](const FunctionDecl* function) {
        const Stmt* found = nullptr;
        isOnStack[function] = true;
        forEach<CallExpr>(function->getBody(), [&](const CallExpr* call) {
            const auto* callee = definitionOf(call);
            if (callee && !found && !isOnStack.contains(callee))
                found = search(callee);
            else if (callee && !found && isOnStack[callee])
                found = call;
        });
        isOnStack[function] = false;
        return found;
    };
    return search(kernel);
}

const Stmt* findBackwardGoto(const Source& source, const FunctionDecl* kernel)
{
    return findReachable<GotoStmt>(kernel, [&](const GotoStmt* jump, auto) {
        return source.rangeOf(jump->getLabel()->getLocation()).begin < source.rangeOf(jump).begin;
    });
}

void checkNamesAreFree(const Source& source, const FunctionDecl* kernel)
{
    for (const auto& name : source.context().Idents) {
        if (name.getKey().starts_with("leash_"))
            source.refuse(kernel->getLocation(),
                          fmt::format("the name '{}' is of the kind that the rewriter uses", name.getKey().str()));
    }
}

void checkCanCutByRange(const Source& source, const FunctionDecl* kernel)
{
    for (const auto* function : reachableFrom(kernel)) {
        forEach(function->getBody(), [&](const Stmt* node) {
            if (const auto reason = obstacleToRange(source, node))
                source.refuse(node->getBeginLoc(), *reason);
        });
    }
}

void checkCanCutInsideLoops(const Source& source, const FunctionDecl* kernel, Costs& costs)
{
    if (const auto* jump = findBackwardGoto(source, kernel))
        source.refuse(jump->getBeginLoc(), "a loop made with goto cannot be cut");
    for (const auto* function : reachableFrom(kernel)) {
        forEach(function->getBody(), [&](const Stmt* node) {
            if (const auto reason = obstacleToResuming(source, node))
                source.refuse(node->getBeginLoc(), *reason);
            const auto loop = Loop::of(node);
            if (loop && hasSideEntrance(*loop, function))
                source.refuse(node->getBeginLoc(), "a goto or a case label leads into this loop");
            if (loop && exchangesInLockStep(source, *loop, costs.variablesIn(function)))
                source.refuse(node->getBeginLoc(), "work-items seem to exchange data in this loop without a barrier");
        });
    }
}

const Stmt* findWaitForOtherGroups(const FunctionDecl* kernel, Costs& costs)
{
    return findReachable(kernel, [&](const Stmt* node, const FunctionDecl* owner) {
        const auto loop = Loop::of(node);
        return loop && costs.isLong(*loop, owner) && WaitFinder(*loop, costs.variablesIn(owner)).waits();
    });
}

bool seesGroups(const FunctionDecl* kernel)
{
    return findReachable(kernel, [](const Stmt* node, auto) {
        const auto name = builtinName(node);
        return name.contains("group") || name.contains("local_") || isBarrier(node);
    });
}

bool seesLaunch(const FunctionDecl* kernel)
{
    return findReachable(kernel, [](const Stmt* node, auto) {
        return llvm::is_contained(
            {"get_global_size", "get_global_offset", "get_group_id", "get_num_groups", "get_global_linear_id"},
            builtinName(node));
    });
}

} // namespace leash::rewriter
