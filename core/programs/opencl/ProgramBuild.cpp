#include "core/programs/opencl/ProgramBuild.h"

#include "core/programs/opencl/Isolation.h"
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
    const auto outcome = result == CL_SUCCESS ? BuildReport::Outcome::Ok : BuildReport::Outcome::Error;
    session().report({.buildEnded = number, .builds = {{options ? options : "", outcome, Clock::now() - start}}});
    return result;
}

std::optional<GuardedBuild> guardBuild(const DeviceContext& deviceContext, const ProgramOrigin::Unit& unit)
{
    GuardedBuild guarded{.log = "gpuleash: the driver's compiler fails on this source:\n"};
    for (const auto& variant : buildVariants(unit.source, unit.options)) {
        const auto step = describe(variant.step);
        const auto result = resultOf(
            {deviceContext.device().info, variant.source, variant.options, false, false, {}, std::string(step)});
        const auto outcome = result ? result->report.outcome : BuildReport::Outcome::Ok;
        if (variant.step == BuildStep::AsWritten && outcome <= BuildReport::Outcome::Error)
            return std::nullopt;
        if (outcome == BuildReport::Outcome::Ok) {
            guarded.variant = variant;
            break;
        }
        // Not every driver takes every option.
        if (outcome != BuildReport::Outcome::Error)
            guarded.log += fmt::format("  {}: {}\n", step, result->log);
    }

    std::optional<Remark> cause;
    auto request = ProgramOrigin{{unit}}.request(deviceContext);
    request.onlyPreprocess = true;
    askWithMacros(deviceContext, request);
    request.onlyPreprocess = false;
    withUnseenChildren([&] { cause = likelyCauseOfSlowBuild(request); });
    const auto verdict =
        (guarded.variant ? fmt::format("so it was built {}, and may round differently", describe(guarded.variant->step))
                         : "and no variant of it builds")
        + (cause ? ". The likely cause: " + cause->text : "");
    const auto where = cause ? cause->where : SourceLine{request.path, 1};
    guarded.log += fmt::format("{}{}\n", verdict, cause ? ", at " + where.text() : "");
    session().report(
        {.findings = {
             {"slow-build", !guarded.variant, {where, "the driver's compiler fails on this source, " + verdict}}}});
    return guarded;
}

} // namespace leash::layer
