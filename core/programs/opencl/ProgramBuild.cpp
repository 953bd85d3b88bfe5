#include "core/programs/opencl/ProgramBuild.h"

#include "core/programs/guest/Isolation.h"
#include "core/programs/opencl/Session.h"
#include "core/programs/opencl/TrialCache.h"

#include <unistd.h>

namespace leash::layer {

cl_int reportedBuild(const char* options, const std::function<cl_int()>& build)
{
    const auto number = static_cast<std::uint64_t>(gettid());
    const auto start = Clock::now();
    session().report({.buildBegun = number});
    const auto result = build();
    const auto outcome = result == CL_SUCCESS ? BuildOutcome::Ok : BuildOutcome::Error;
    session().report({.buildEnded = number, .builds = {{options ? options : "", outcome, Clock::now() - start}}});
    return result;
}

std::optional<GuardedBuild> guardBuild(const DeviceContext& deviceContext, const ProgramOrigin::Unit& unit)
{
    BuildRetries retries;
    const BuildRetries::Source source{.hasLoops =
                                          variantOf(BuildStep::NoUnrolling, unit.source, {}).source != unit.source};
    GuardedBuild guarded;
    while (const auto step = retries.step(source)) {
        auto variant = variantOf(*step, unit.source, unit.options);
        const auto result = resultOf({.device = deviceContext.device().info,
                                      .source = variant.source,
                                      .options = variant.options,
                                      .step = std::string(describe(*step))});
        const auto outcome = result ? result->report.outcome : BuildOutcome::Ok;
        if (step == BuildStep::AsWritten && outcome <= BuildOutcome::Error)
            return std::nullopt;
        if (outcome == BuildOutcome::Ok) {
            guarded.variant = std::move(variant);
            break;
        }
        retries.failures.push_back({{*step}, outcome, session().layerSettings().buildTimeout});
    }

    std::optional<Remark> cause;
    auto request = ProgramOrigin{{unit}}.request(deviceContext);
    request.onlyPreprocess = true;
    askWithMacros(deviceContext, request);
    request.onlyPreprocess = false;
    withUnseenChildren([&] { cause = likelyCauseOfSlowBuild(request); });
    const auto finding = retries.finding(retries.step(source), {request.path, 1}, cause);
    guarded.log = fmt::format("gpuleash: {}{}\n", finding.remark.full(), retries.attempts());
    session().report({.findings = {finding}});
    return guarded;
}

} // namespace leash::layer
