#include "core/kernel/checker/Checker.h"

#include "core/base/Text.h"
#include "core/kernel/checker/BuildCost.h"
#include "core/kernel/checker/ChosenItems.h"
#include "core/kernel/checker/Oversize.h"
#include "core/kernel/checker/UnsetLocals.h"
#include "core/kernel/rewriter/Flatten.h"
#include "core/kernel/rewriter/Frontend.h"
#include "core/kernel/rewriter/Hazards.h"
#include "core/kernel/rewriter/Linker.h"
#include "core/kernel/rewriter/Types.h"

namespace leash::checker {
namespace {

/// For all of a request's launches. Steps rather than time, so that a kernel always gets the same findings.
constexpr std::int64_t stepsInAll = 1'500'000;
constexpr std::int64_t leastSteps = 100'000;

void findNoEffect(const Evidence& evidence, const Stores& stores, Findings& findings)
{
    const auto* kernel = evidence.kernel;
    const auto& first = evidence.walks.front();
    // A kernel with an empty body means to do nothing.
    if (cast<CompoundStmt>(kernel->getBody())->body_empty() || !first.waits.empty())
        return;
    const bool neverStores =
        llvm::all_of(evidence.walks,
                     [&](const Walk& walk) { return !walk.hasEffect && (walk.isUniform || walk.isIdle()); })
        && !findings.has("int-overflow");
    if (stores.hasEffect() && !neverStores)
        return;
    findings.add({"no-effect", symbolOf(kernel), false, kernel->getLocation()}, [&] {
        return stores.hasEffect()
            ? fmt::format("with these arguments, no work-item of {} gets to a store; check the scalars that guard it",
                          kernel->getNameAsString())
            : fmt::format("{} never stores to a buffer, so a compiler may remove all of its work; store its result",
                          kernel->getNameAsString());
    });
}

void findLocalShortage(const FunctionDecl* kernel, const KnownLaunch& launch, std::uint64_t room, Findings& findings)
{
    std::uint64_t needed = 0;
    for (const auto& [position, bytes] : launch.localBytes)
        needed += bytes;
    forEach<DeclStmt>(kernel->getBody(), [&](const DeclStmt* statement) {
        for (const auto* variable : variablesOf(statement)) {
            if (variable->isUsed() && isIn(LangAS::opencl_local, variable->getType()))
                needed += bytesOf(kernel->getASTContext(), variable->getType());
        }
    });
    if (room == 0 || needed <= room)
        return;
    findings.add({"launch-size", 0, true, kernel->getLocation()}, [&] {
        return fmt::format("{} needs {} of local memory, and the device has {}; use smaller tiles, or smaller groups",
                           kernel->getNameAsString(), formatBytes(needed), formatBytes(room));
    });
}

PrivateMemory privateMemoryOf(const Source& source, const FunctionDecl* kernel)
{
    PrivateMemory memory;
    std::uint64_t largest = 0;
    forEachRun(kernel->getBody(), [&](const Stmt* node) {
        for (const auto* variable : variablesOf(node)) {
            const auto bytes = isPrivate(variable) ? bytesOf(source.context(), variable->getType()) : 0;
            memory.bytes += bytes;
            if (bytes > largest)
                memory.largest = {source.lineOf(variable->getLocation()), variable->getNameAsString()};
            largest = std::max<std::uint64_t>(largest, bytes);
        }
    });
    return memory;
}

void inspectLaunch(const FunctionDecl* kernel, const KnownLaunch& launch, const DeviceInfo& device,
                   const Stores& stores, std::int64_t steps, Findings& findings)
{
    Walker walker(kernel, launch, stores, findings);
    const Evidence evidence{kernel, launch.geometry, walker, walkWitnesses(walker, launch, steps), launch.localIsOurs};
    const bool barriersAgree = !findDivergentBarriers(evidence, findings);
    findRaces(evidence, barriersAgree, findings);
    if (barriersAgree)
        findUnsetLocals(walker, launch.geometry, evidence.walks, steps / 4);
    findSpinWaits(evidence, findings);
    findOversize(evidence, device, findings);
    findNoEffect(evidence, stores, findings);
}

Remark remarkOn(const MacroUse& use, bool isCutShort)
{
    return {use.where,
            fmt::format("the macro {} expands to {}{} tokens here; make its repetitions a loop", use.name,
                        isCutShort ? "over " : "", formatCount(use.tokens - isCutShort))};
}

} // namespace

CheckReply answer(const CheckRequest& request)
{
    auto whole = request.source;
    if (!whole.linkedSources.empty())
        whole.source = linkedSource(whole);
    whole.mostMacroTokens = heavyExpansion;
    const auto flat = flatten(whole);

    CheckReply reply;
    double load = static_cast<double>(flat.largestMacro.tokens) / heavyExpansion;
    if (load > 0.01)
        reply.heaviest = remarkOn(flat.largestMacro, flat.isTooLarge);
    // Parsing that much would take longer than the checks may.
    if (load >= 1)
        reply.findings.push_back({"slow-build", false, reply.heaviest.value()});
    if (load >= 1 || !flat.errors.empty())
        return reply;
    const Source source(whole, flat.text);
    if (!source.diagnoses().errors.empty())
        return reply;

    Findings findings(source);
    for (const auto* kernel : source.functions()) {
        const auto name = kernel->getNameAsString();
        const bool isLaunched = request.launches.empty()
            || llvm::any_of(request.launches, [&](const KnownLaunch& launch) { return launch.kernel.name == name; });
        if (!isLaunched || source.kernel(name) != kernel)
            continue;
        if (const auto* call = findRecursion(kernel)) {
            findings.add({"recursion", symbolOf(call), true, call->getBeginLoc()}, [&] {
                return fmt::format("this call of {} leads back to itself, which OpenCL C forbids; use a loop, with a "
                                   "stack of your own if need be",
                                   cast<CallExpr>(call)->getDirectCallee()->getNameAsString());
            });
            continue;
        }
        const auto cost = buildCostOf(kernel);
        if (cost.load >= 1)
            findings.add({"slow-build", cost.where.getRawEncoding(), false, cost.where}, [&] { return cost.text; });
        if (cost.load > load) {
            load = cost.load;
            reply.heaviest = {source.lineOf(cost.where), cost.text};
        }
    }

    const auto steps = std::max(stepsInAll / std::max<std::int64_t>(std::ssize(request.launches), 1), leastSteps);
    std::set<std::uint64_t> changed;
    for (auto launch : request.launches) {
        std::erase_if(launch.contents, [&](const auto& contents) { return changed.contains(contents.first); });
        const auto* kernel = source.kernel(launch.kernel.name);
        if (!kernel || findRecursion(kernel))
            continue;
        const Stores stores(kernel);
        findLocalShortage(kernel, launch, request.device.localBytes, findings);
        reply.privateMemory[launch.kernel.name] = privateMemoryOf(source, kernel);
        inspectLaunch(kernel, launch, request.device, stores, steps, findings);
        for (const auto& [position, buffer] : launch.buffers) {
            if (position < kernel->getNumParams() && stores.mayStoreTo(kernel->getParamDecl(position)))
                changed.insert(buffer.identity);
        }
    }

    // Several causes on one line read as one.
    for (auto& finding : findings.list()) {
        const auto same = std::ranges::find_if(reply.findings, [&](const Finding& other) {
            return other.id == finding.id && other.remark.where.text() == finding.remark.where.text();
        });
        if (same == reply.findings.end())
            reply.findings.push_back(std::move(finding));
        else if (finding.isError && !same->isError)
            *same = std::move(finding);
    }
    return reply;
}

} // namespace leash::checker
