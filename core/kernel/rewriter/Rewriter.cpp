#include "core/kernel/rewriter/Rewriter.h"

#include "core/kernel/rewriter/Flatten.h"
#include "core/kernel/rewriter/Frontend.h"
#include "core/kernel/rewriter/Hazards.h"
#include "core/kernel/rewriter/Inliner.h"
#include "core/kernel/rewriter/Linker.h"
#include "core/kernel/rewriter/Pruner.h"
#include "core/kernel/rewriter/Resumer.h"
#include "core/kernel/rewriter/Rounding.h"
#include "core/kernel/rewriter/Types.h"
#include "core/kernel/rewriter/WorkItemFunctions.h"

namespace leash::rewriter {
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
    const auto name = kernel->getNameAsString();
    const auto normal = pruned(request, reread(request, inlineStops(source, kernel, costs)), name);
    if (contractsAtStartOf(normal.kernel(name)) != contractsAtStartOf(kernel))
        source.refuse(kernel->getLocation(), "FP_CONTRACT changes between the kernel and a helper that follows it");

    auto twin = makeResumable(normal, normal.kernel(name), request);
    const auto resumable = reread(request, twin.source);
    twin.source = withLaunchGeometry(resumable, resumable.kernel(name));
    return twin;
}

Analysis survey(const Source& source, const FunctionDecl* kernel, Costs& costs)
{
    Analysis analysis;
    const auto lineOf = [&](const Stmt* found) { return found ? std::optional(source.lineOf(found)) : std::nullopt; };
    if (const auto* call = findRecursion(kernel)) {
        analysis.unboundedLoop = analysis.longLoop = lineOf(call);
        analysis.obstacle = {source.lineOf(call), "the kernel is recursive, which OpenCL C forbids"};
        return analysis;
    }

    try {
        const auto* jump = findBackwardGoto(source, kernel);
        const auto work = jump ? Costs::Work{.unboundedLoop = jump} : costs.workOf(kernel, Costs::Unit::Operations);
        analysis.work = work.formula;
        if (work.formula)
            analysis.accesses = costs.workOf(kernel, Costs::Unit::Accesses).formula;
        analysis.unboundedLoop = lineOf(work.unboundedLoop);
        analysis.longLoop = lineOf(jump ? jump : costs.longLoopIn(kernel->getBody(), kernel));
        analysis.waitsForOtherGroups = lineOf(findWaitForOtherGroups(kernel, costs));
        analysis.seesGroups = seesGroups(kernel);
        analysis.seesLaunch = seesLaunch(kernel);

        checkCanCutByRange(source, kernel);
        analysis.mostProtection = Protection::Range;
        if (analysis.longLoop)
            checkCanCutInsideLoops(source, kernel, costs);
        analysis.mostProtection = analysis.neededProtection();
    } catch (const Refusal& refusal) {
        analysis.obstacle = refusal.remark;
    }
    return analysis;
}

void addTwins(const ToolRequest& request, const Source& source, const std::string& name, Analysis& analysis)
{
    const auto hoped = std::exchange(analysis.mostProtection, Protection::Whole);
    if (hoped == Protection::Whole)
        return;
    try {
        const auto needed = pruned(request, source, name);
        checkNamesAreFree(needed, needed.kernel(name));
        analysis.rangeTwin = makeRangeTwin(needed, needed.kernel(name));
        analysis.mostProtection = Protection::Range;
        if (hoped == Protection::Resumable)
            analysis.resumableTwin = resumableTwinOf(request, needed, needed.kernel(name));
        analysis.mostProtection = hoped;
    } catch (const Refusal& refusal) {
        analysis.obstacle = refusal.remark;
    }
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
        Costs costs;
        for (const auto* kernel : reply.errors.empty() ? kernels : decltype(kernels){}) {
            reply.signatures.push_back(signatureOf(source, kernel));
            const auto name = kernel->getNameAsString();
            const bool wantsTwins = request.rewrite
                && (request.kernels.empty() ? kernels.size() == 1 : llvm::is_contained(request.kernels, name));
            if (!flat.macroQuestions.empty() || !(wantsTwins || request.surveys))
                continue;
            auto& analysis = reply.analyses[name] = survey(source, kernel, costs);
            if (wantsTwins)
                addTwins(request, source, name, analysis);
        }
    }
    reply.macroQuestions.assign(flat.macroQuestions.begin(), flat.macroQuestions.end());
    return reply;
}

} // namespace leash::rewriter
