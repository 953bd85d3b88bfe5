#include "core/kernel/checker/Walker.h"

namespace leash::checker {
namespace {

/// Whether `wanted` is one of the labels that a statement starts with.
bool startsWith(const Stmt* statement, llvm::function_ref<bool(const Stmt*)> wanted)
{
    if (const auto* label = dyn_cast<LabelStmt>(statement))
        return wanted(label) || startsWith(label->getSubStmt(), wanted);
    const auto* label = dyn_cast<SwitchCase>(statement);
    return label && (wanted(label) || startsWith(label->getSubStmt(), wanted));
}

const Stmt* const* findLabel(const CompoundStmt* block, const Stmt* label)
{
    return llvm::find_if(block->body(), [&](const Stmt* statement) {
        return startsWith(statement, [&](const Stmt* one) { return one == label; });
    });
}

Path joined(const Path& a, const Path& b)
{
    return {std::max(a.certainty, b.certainty), a.varies || b.varies, mix(a.symbol, b.symbol)};
}

} // namespace

Walker::Flow Walker::run(const Stmt* statement)
{
    if (!statement)
        return Flow::Normal;
    step();
    switch (statement->getStmtClass()) {
    case Stmt::CompoundStmtClass:
        return runFrom(cast<CompoundStmt>(statement), cast<CompoundStmt>(statement)->body_begin());
    case Stmt::DeclStmtClass:
        for (const auto* declaration : cast<DeclStmt>(statement)->decls()) {
            if (const auto* variable = dyn_cast<VarDecl>(declaration); variable && isPrivate(variable))
                declare(variable);
        }
        return Flow::Normal;
    case Stmt::IfStmtClass: {
        const auto* branch = cast<IfStmt>(statement);
        const auto truth = branchOn(branch->getCond());
        if (truth.isKnown)
            return run(truth.bits != 0 ? branch->getThen() : branch->getElse());
        return either(truth, [&] { return run(branch->getThen()); }, [&] { return run(branch->getElse()); });
    }
    case Stmt::ForStmtClass:
    case Stmt::WhileStmtClass:
    case Stmt::DoStmtClass: return runLoop(Loop::of(statement).value());
    case Stmt::SwitchStmtClass: return runSwitch(cast<SwitchStmt>(statement));
    case Stmt::CaseStmtClass:
    case Stmt::DefaultStmtClass: return run(cast<SwitchCase>(statement)->getSubStmt());
    case Stmt::LabelStmtClass: return run(cast<LabelStmt>(statement)->getSubStmt());
    case Stmt::AttributedStmtClass: return run(cast<AttributedStmt>(statement)->getSubStmt());
    case Stmt::NullStmtClass: return Flow::Normal;
    case Stmt::BreakStmtClass: return Flow::Break;
    case Stmt::ContinueStmtClass: return Flow::Continue;
    case Stmt::ReturnStmtClass:
        if (const auto* result = cast<ReturnStmt>(statement)->getRetValue())
            m_result = valueOf(result);
        if (m_scopes.function == m_kernel)
            m_walk.returnedAt = statement;
        return Flow::Return;
    case Stmt::GotoStmtClass:
        if (!m_doubts.empty())
            throw Stop();
        m_label = cast<GotoStmt>(statement)->getLabel()->getStmt();
        return Flow::Goto;
    default:
        if (!isa<Expr>(statement))
            throw Stop();
        valueOf(cast<Expr>(statement));
        return Flow::Normal;
    }
}

Walker::Flow Walker::runFrom(const CompoundStmt* block, const Stmt* const* first)
{
    JumpsBack jumps;
    for (const auto* const* next = first; next != block->body_end();) {
        const auto flow = run(*next++);
        if (flow == Flow::Goto) {
            const auto* const* from = std::exchange(next, findLabel(block, m_label));
            if (next < from)
                noteJumpBack({next, block->body_end()}, jumps);
        }
        if (flow != Flow::Normal && (flow != Flow::Goto || next == block->body_end()))
            return flow;
    }
    return Flow::Normal;
}

Walker::Flow Walker::runSwitch(const SwitchStmt* statement)
{
    const auto* block = dyn_cast<CompoundStmt>(statement->getBody());
    const auto chooser = valueOf(statement->getCond())[0];
    const auto type = m_shapes.of(statement->getCond()).scalar();
    m_walk.isUniform &= chooser.isKnown && !chooser.has(mark::varies | mark::data);
    m_undefined.use(now(statement->getCond()), chooser.marks, UndefinedValues::Use::Branch);
    if (!block)
        throw Stop();

    const llvm::SaveAndRestore scopes(m_scopes);
    m_scopes.ofBreak = &scopes;
    m_scopes.breakIsNearest = true;
    const auto runCase = [&](const SwitchCase* label) {
        const auto* const* first = findLabel(block, label);
        if (first == block->body_end())
            throw Stop();
        const auto flow = close(&scopes, runFrom(block, first));
        return flow == Flow::Break ? Flow::Normal : flow;
    };

    const SwitchCase* chosen = nullptr;
    for (const auto* label = statement->getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
        const auto* option = dyn_cast<CaseStmt>(label);
        if (option && option->caseStmtIsGNURange())
            throw Stop();
        if (!chooser.isKnown) {
            const auto doubtful = Cell::unknown(chooser.bits, chooser.marks | mark::opaque);
            either(doubtful, [&] { return runCase(label); }, [] { return Flow::Normal; });
        } else if (option ? converted(valueOf(option->getLHS())[0], Scalar::Long, type).bits == chooser.bits
                          : !chosen) {
            chosen = label;
        }
    }
    return chosen ? runCase(chosen) : Flow::Normal;
}

void Walker::declare(const VarDecl* variable)
{
    const auto id = objectOf(variable);
    const auto* value = variable->getInit();
    if (value && !isa<InitListExpr, StringLiteral>(value)) {
        assign(id, variable->getType(), valueOf(value));
        return;
    }
    assign(id, variable->getType(), {});
    if (value) {
        m_objects[id].zero();
        initialise(id, 0, value);
    } else {
        m_objects[id].unset();
    }
}

Value Walker::call(const CallExpr* expression, const FunctionDecl* callee)
{
    llvm::SmallVector<Value, 4> arguments;
    for (const auto* argument : expression->arguments())
        arguments.push_back(valueOf(argument));
    for (unsigned i = 0; i < std::min<std::size_t>(callee->getNumParams(), arguments.size()); ++i)
        assign(objectOf(callee->getParamDecl(i)), callee->getParamDecl(i)->getType(), arguments[i]);

    const llvm::SaveAndRestore scopes(m_scopes);
    m_scopes = {.ofReturn = &scopes, .calls = mix(m_scopes.calls, symbolOf(expression)), .function = callee};
    m_result.clear();
    const auto flow = run(callee->getBody());
    if (flow == Flow::Goto)
        throw Stop();

    const auto doubt = std::ranges::find(m_doubts, &scopes, &Doubt::scope);
    const auto parts = m_shapes.of(expression).parts.size();
    if (doubt == m_doubts.end() && flow == Flow::Return && m_result.size() == parts)
        return std::exchange(m_result, {});
    if (doubt == m_doubts.end() && flow == Flow::Normal && !callee->getReturnType()->isVoidType())
        return unknownValue(expression, symbolOf(expression), mark::opaque | m_undefined.ofMissingReturn(expression));
    const auto through = doubt == m_doubts.end() ? Path{} : doubt->path;
    close(&scopes, Flow::Normal);
    return unknownValue(expression, through.symbol, mark::opaque | (through.varies ? mark::varies : 0));
}

/// Runs both sides of a branch that is not decided, and forgets what either has stored.
Walker::Flow Walker::either(const Cell& condition, llvm::function_ref<Flow()> ifTrue,
                            llvm::function_ref<Flow()> ifFalse)
{
    const auto side = [&](llvm::function_ref<Flow()> code) {
        doubtUntil(&code, pathFor(condition, false));
        const auto flow = code();
        close(&code, Flow::Normal);
        return flow;
    };
    auto near = side(ifTrue);
    auto far = side(ifFalse);
    const auto distanceOf = [&](Flow flow) {
        return flow == Flow::Break && m_scopes.breakIsNearest ? 1 : 2 * static_cast<int>(flow);
    };
    if (distanceOf(near) > distanceOf(far))
        std::swap(near, far);
    // Data that ends a loop is usually there to do so, like the zero that ends a string.
    if (near != far || far == Flow::Return)
        doubtUntil(scopeOf(far), pathFor(condition, m_scopes.ofContinue && far != Flow::Continue));
    return near;
}

Path Walker::pathFor(const Cell& condition, bool isDoubtful)
{
    if (condition.has(mark::polled))
        synchronise();
    return {isDoubtful || condition.has(mark::opaque) ? Certainty::Doubtful : Certainty::Plausible,
            condition.has(mark::varies), condition.bits};
}

void Walker::doubtUntil(const void* scope, const Path& path)
{
    m_walk.isUniform = false;
    if (const auto known = std::ranges::find(m_doubts, scope, &Doubt::scope); known != m_doubts.end())
        known->path = joined(known->path, path);
    else
        m_doubts.push_back({scope, m_journal.size(), path});
}

const void* Walker::scopeOf(Flow flow) const
{
    return flow == Flow::Continue ? m_scopes.ofContinue : flow == Flow::Break ? m_scopes.ofBreak : m_scopes.ofReturn;
}

/// Ends a scope. If it may have been left early, what has been stored since may not have been, and a jump that leaves
/// it now may not be taken.
Walker::Flow Walker::close(const void* scope, Flow flow)
{
    const auto found = std::ranges::find(m_doubts, scope, &Doubt::scope);
    if (found == m_doubts.end())
        return flow;
    const auto doubt = *found;
    m_doubts.erase(found);

    std::vector<ObjectId> stored(m_journal.begin() + doubt.journalSize, m_journal.end());
    std::ranges::sort(stored);
    stored.erase(std::ranges::unique(stored).begin(), stored.end());
    for (const auto id : stored)
        m_objects[id].blur(doubt.path.symbol, doubt.path.varies ? mark::varies : 0);
    if (m_doubts.empty())
        m_journal.clear();

    if (flow == Flow::Normal || scopeOf(flow) == scope)
        return flow;
    doubtUntil(scopeOf(flow), doubt.path);
    return Flow::Normal;
}

Path Walker::path() const
{
    Path all;
    for (const auto& doubt : m_doubts)
        all = joined(all, doubt.path);
    return all;
}

} // namespace leash::checker
