#include "core/rewrite/Answer.h"

#include "core/rewrite/Flatten.h"
#include "core/rewrite/Frontend.h"
#include "core/rewrite/Hazards.h"
#include "core/rewrite/Inliner.h"
#include "core/rewrite/Linker.h"
#include "core/rewrite/Pruner.h"
#include "core/rewrite/Resumer.h"
#include "core/rewrite/Rounding.h"
#include "core/rewrite/Types.h"
#include "core/rewrite/WorkItemFunctions.h"

namespace leash::rewrite {
namespace {

/// Reads what a pass wrote. If that is not valid, the kernel uses something that the pass did not foresee.
Source reread(const ToolRequest& request, std::string text)
{
    Source source(request, std::move(text));
    if (const auto& errors = source.diagnoses().errors; !errors.empty())
        throw Refusal({errors[0].where, fmt::format("this could not be rewritten ({})", errors[0].text)});
    return source;
}

Source pruned(const ToolRequest& request, const Source& source, const std::string& kernel)
{
    return reread(request, prunedFor(source, source.kernel(kernel)));
}

ResumableTwin resumableTwinOf(const ToolRequest& request, const Source& source, const FunctionDecl* kernel)
{
    Costs costs;
    checkCanCutInsideLoops(source, kernel, costs);
    const auto name = kernel->getNameAsString();
    const auto normal = pruned(request, reread(request, inlineStops(source, kernel, costs)), name);
    if (contractsAtStartOf(normal.kernel(name)) != contractsAtStartOf(kernel))
        source.refuse(kernel->getLocation(), "FP_CONTRACT changes between the kernel and a helper that follows it");

    auto twin = makeResumable(normal, normal.kernel(name), request);
    const auto resumable = reread(request, twin.source);
    twin.source = withLaunchGeometry(resumable, resumable.kernel(name));
    return twin;
}

Analysis analyse(const ToolRequest& request, const Source& source, const FunctionDecl* kernel)
{
    Analysis analysis;
    const auto lineOf = [&](const Stmt* found) { return found ? std::optional(source.lineOf(found)) : std::nullopt; };
    if (const auto* call = findRecursion(kernel)) {
        analysis.unboundedLoop = analysis.longLoop = lineOf(call);
        analysis.obstacle = {source.lineOf(call), "the kernel is recursive, which OpenCL C forbids"};
        return analysis;
    }

    try {
        Costs costs;
        const auto* jump = findBackwardGoto(source, kernel);
        const auto work = jump ? Costs::Work{.unboundedLoop = jump} : costs.workOf(kernel);
        analysis.work = work.formula;
        analysis.unboundedLoop = lineOf(work.unboundedLoop);
        analysis.longLoop = lineOf(jump ? jump : costs.longLoopIn(kernel->getBody(), kernel));
        analysis.waitsForOtherGroups = lineOf(findWaitForOtherGroups(kernel, costs));
        analysis.seesGroups = seesGroups(kernel);

        const auto name = kernel->getNameAsString();
        const auto needed = pruned(request, source, name);
        checkCanCutByRange(needed, needed.kernel(name));
        analysis.rangeTwin = makeRangeTwin(needed, needed.kernel(name));
        if (analysis.longLoop)
            analysis.resumableTwin = resumableTwinOf(request, needed, needed.kernel(name));
    } catch (const Refusal& refusal) {
        analysis.obstacle = refusal.remark;
    }
    return analysis;
}

} // namespace

ToolReply answer(const ToolRequest& request)
{
    if (!request.linkedSources.empty()) {
        auto whole = request;
        whole.source = linkedSource(request);
        whole.linkedSources.clear();
        return answer(whole);
    }
    auto flat = flatten(request);
    ToolReply reply{.errors = flat.errors, .isTooLarge = flat.isTooLarge, .hasLoops = flat.hasLoops};
    if (request.onlyPreprocess) {
        reply.preprocessed = withLoopPragmas(flat.text);
    } else if (reply.errors.empty()) {
        const Source source(request, flat.text);
        reply.errors = source.diagnoses().errors;
        for (const auto& name : source.diagnoses().unknownInCode) {
            if (name.starts_with("__") && !request.macros.contains(name))
                flat.macroQuestions.insert(name);
        }

        const auto kernels = source.kernels();
        for (const auto* kernel : reply.errors.empty() ? kernels : decltype(kernels){}) {
            reply.signatures.push_back(signatureOf(source, kernel));
            const auto name = kernel->getNameAsString();
            const bool isWanted =
                request.kernels.empty() ? kernels.size() == 1 : llvm::is_contained(request.kernels, name);
            if (request.rewrite && isWanted && flat.macroQuestions.empty())
                reply.analyses[name] = analyse(request, source, kernel);
        }
    }
    reply.macroQuestions.assign(flat.macroQuestions.begin(), flat.macroQuestions.end());
    return reply;
}

} // namespace leash::rewrite
