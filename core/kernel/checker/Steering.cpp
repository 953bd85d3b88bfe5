#include "core/kernel/checker/Steering.h"

#include "core/kernel/checker/Stores.h"

namespace leash::checker {
namespace {

/// An expression that stands on its own, or a jump.
struct LoopPart {
    const Stmt* code = nullptr;
    const VarDecl* declared = nullptr;
    std::optional<std::size_t> guard; // the part that decides whether it runs
};

void addParts(const Stmt* code, std::optional<std::size_t> guard, std::vector<LoopPart>& parts)
{
    const auto* comma = dyn_cast_or_null<BinaryOperator>(code);
    const auto* branch = dyn_cast_or_null<IfStmt>(code);
    const auto* choice = dyn_cast_or_null<SwitchStmt>(code);
    if (!code)
        return;
    if (isa<Expr, BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>(code) && !(comma && comma->isCommaOp())) {
        parts.push_back({code, nullptr, guard});
    } else if (isa<DeclStmt>(code)) {
        for (const auto* variable : variablesOf(code))
            parts.push_back({variable->getInit(), variable, guard});
    } else {
        const auto inner = Loop::of(code);
        const auto* test = branch ? branch->getCond() : choice ? choice->getCond() : inner ? inner->condition : nullptr;
        if (test) {
            parts.push_back({test, nullptr, guard});
            guard = parts.size() - 1;
        }
        for (const auto* child : code->children())
            addParts(child == test ? nullptr : child, guard, parts);
    }
}

bool mayRoundDifferently(const Stmt* node)
{
    const auto* value = dyn_cast<Expr>(node);
    const auto* binary = dyn_cast<BinaryOperator>(node);
    if (!value || !value->getType()->hasFloatingRepresentation())
        return false;
    return binary
        ? binary->isMultiplicativeOp() || binary->getOpcode() == BO_MulAssign || binary->getOpcode() == BO_DivAssign
        : builtinName(node) == "mad" || builtinName(node) == "sqrt";
}

} // namespace

Steering::Steering(const Loop& loop, const ASTContext& context)
{
    std::vector<LoopPart> parts{{loop.condition}};
    addParts(loop.body, std::nullopt, parts);
    addParts(loop.step, std::nullopt, parts);

    std::vector<std::size_t> open{0};
    std::multimap<const VarDecl*, std::size_t> updates;
    std::set<const VarDecl*> declared;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const auto* code = parts[i].code;
        if (parts[i].declared) {
            declared.insert(parts[i].declared);
            updates.emplace(parts[i].declared, i);
        }
        forEach(code, [&](const Stmt* node) {
            if (const auto* variable = targetOf(node) ? rootVariable(targetOf(node)) : nullptr)
                updates.emplace(variable, i);
        });
        bool changesAnything = false;
        forEachRun(code, [&](const Stmt* node) { changesAnything |= storesThroughPrivatePointer(context, node); });
        followsPointers |= changesAnything;
        if (changesAnything || findAny<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>(code))
            open.push_back(i);
    }

    std::set<std::size_t> taken;
    std::set<const VarDecl*> seen;
    while (!open.empty()) {
        const auto index = open.back();
        open.pop_back();
        if (!taken.insert(index).second)
            continue;
        const auto& [code, variable, guard] = parts[index];
        if (guard)
            open.push_back(*guard);
        forEachRun(code, [&](const Stmt* node) {
            nodes.insert(node);
            mayRoundOtherwise |= mayRoundDifferently(node);
        });
        forEach<DeclRefExpr>(code, [&](const DeclRefExpr* name) {
            const auto* read = dyn_cast<VarDecl>(name->getDecl());
            if (!read || !isPrivate(read) || !seen.insert(read).second)
                return;
            if (!declared.contains(read) && (followsPointers || updates.contains(read)))
                variables.push_back(read);
            for (const auto& [same, update] : llvm::make_range(updates.equal_range(read)))
                open.push_back(update);
        });
    }
}

} // namespace leash::checker
