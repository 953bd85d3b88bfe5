#include "core/kernel/rewriter/WorkItemFunctions.h"

#include "core/kernel/rewriter/Flatten.h"
#include "core/kernel/rewriter/Prelude.h"
#include "core/kernel/rewriter/Syntax.h"

namespace leash::rewriter {
namespace {

constexpr std::string_view geometryParameters = "ulong4 leash_group, ulong4 leash_groups, ulong4 leash_offset";
constexpr std::string_view geometryArguments = "leash_group, leash_groups, leash_offset";

bool dependsOnCut(const Stmt* node)
{
    return llvm::is_contained({"get_global_id", "get_global_size", "get_global_offset", "get_group_id",
                               "get_num_groups", "get_global_linear_id"},
                              builtinName(node));
}

bool needsGeometry(const FunctionDecl* function)
{
    return !function->getName().starts_with("leash_")
        && llvm::any_of(reachableFrom(function), [](const FunctionDecl* part) {
               return !part->getName().starts_with("leash_") && findIn(part->getBody(), dependsOnCut);
           });
}

} // namespace

std::string withLaunchGeometry(const Source& source, const FunctionDecl* kernel, std::vector<Edit> edits)
{
    const auto reachable = reachableFrom(kernel);
    std::set<const FunctionDecl*> users;
    std::ranges::copy_if(reachable, std::inserter(users, users.end()), needsGeometry);

    for (const auto* function : source.functions()) {
        if (function->getDefinition() != kernel && users.contains(function->getDefinition()))
            edits.push_back(source.parametersAdded(function, geometryParameters));
    }
    for (const auto* function : users) {
        forEach<CallExpr>(function->getBody(), [&](const CallExpr* call) {
            const auto hasArguments = call->getNumArgs() > 0;
            if (dependsOnCut(call)) {
                const auto name = source.rangeOf(call->getCallee());
                const auto open = name.end + source.text({name.end, source.whole().end}).find('(') + 1;
                edits.push_back({{name.begin, open},
                                 fmt::format("leash_{}({}{}", builtinName(call).str(), geometryArguments,
                                             hasArguments ? ", " : "")});
            } else if (users.contains(definitionOf(call))) {
                const auto close = source.rangeOf(call->getRParenLoc()).begin;
                edits.push_back({{close, close}, fmt::format("{}{}", hasArguments ? ", " : "", geometryArguments)});
            }
        });
    }
    return withLoopPragmas(std::string(geometryPrelude) + source.edited(source.whole(), std::move(edits)));
}

std::string makeRangeTwin(const Source& source, const FunctionDecl* kernel)
{
    std::vector<Edit> edits;
    for (const auto* declaration : kernel->redecls())
        edits.push_back(
            source.parametersAdded(declaration, "ulong4 leash_groups, ulong4 leash_offset, ulong4 leash_first"));
    if (const auto* body = cast<CompoundStmt>(kernel->getBody()); !body->body_empty()) {
        const auto start = source.rangeOf(body->body_front()).begin;
        edits.push_back({{start, start}, "const ulong4 leash_group = leash_group_in_box(leash_first); "});
    }
    return withLaunchGeometry(source, kernel, std::move(edits));
}

} // namespace leash::rewriter
