#include "core/programs/opencl/ProgramBuild.h"

#include "core/programs/opencl/Guest.h"
#include "core/programs/opencl/Session.h"
#include "core/programs/opencl/Trial.h"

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

std::optional<Rescue> guardBuild(const Site& site, const Origin::Unit& unit)
{
    Rescue rescue{.log = "gpuleash: the driver's compiler fails on this source:\n"};
    for (const auto& variant : buildVariants(unit.source, unit.options)) {
        const auto step = describe(variant.step);
        const auto result =
            resultOf({site.device().info, variant.source, variant.options, false, false, {}, std::string(step)});
        const auto outcome = result ? result->report.outcome : BuildReport::Outcome::Ok;
        if (variant.step == BuildStep::AsWritten && outcome <= BuildReport::Outcome::Error)
            return std::nullopt;
        if (outcome == BuildReport::Outcome::Ok) {
            rescue.variant = variant;
            break;
        }
        // Not every driver takes every option.
        if (outcome != BuildReport::Outcome::Error)
            rescue.log += fmt::format("  {}: {}\n", step, result->log);
    }

    std::optional<Remark> cause;
    auto request = Origin{{unit}}.request(site);
    request.onlyPreprocess = true;
    askWithMacros(site, request);
    request.onlyPreprocess = false;
    withUnseenChildren([&] { cause = likelyCauseOfSlowBuild(request); });
    const auto verdict =
        (rescue.variant ? fmt::format("so it was built {}, and may round differently", describe(rescue.variant->step))
                        : "and no variant of it builds")
        + (cause ? ". The likely cause: " + cause->text : "");
    const auto where = cause ? cause->where : SourceLine{request.path, 1};
    rescue.log += fmt::format("{}{}\n", verdict, cause ? ", at " + where.text() : "");
    session().report(
        {.findings = {
             {"slow-build", !rescue.variant, {where, "the driver's compiler fails on this source, " + verdict}}}});
    return rescue;
}

} // namespace leash::layer
