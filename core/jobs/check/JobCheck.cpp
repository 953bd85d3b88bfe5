#include "core/jobs/check/JobCheck.h"

#include "core/jobs/check/DeepCheck.h"
#include "core/jobs/check/OptionalFeatures.h"
#include "core/jobs/file/KnownLaunches.h"
#include "core/kernel/findings/Check.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/FoundFault.h"

namespace leash {
namespace {

constexpr auto nothingChecked = "the kernel's code was not checked";

void readWithoutRunning(JobSource& source, const JobFile& job, const Compiler& compiler)
{
    source.read([&](const std::vector<std::string>& names) {
        return compiler.macrosWithoutRunning(names, BuildOptions(job.options).compilerFlags);
    });
}

/// Reads the source with no more than the device's own features. Where Clang rejects it so, only the driver can say
/// whether it is wrong or is in the driver's own dialect. Nothing, if it is right and Clang can read it somehow.
std::optional<CheckResult> examineSource(const CheckOrder& order, const JobFile& job, JobSource& source,
                                         const Compiler& compiler)
{
    const auto& device = compiler.device();
    const OptionalFeatures features(device);
    source.request.options = features.restricted(job.options);
    readWithoutRunning(source, job, compiler);
    source.request.options = job.options;
    if (source.reply.isTooLarge)
        return CheckResult{checkLaunches(source.request, {}, device.info).value_or(CheckReply{}).findings,
                           {"the kernel's code, which is too large to be read"},
                           nothingChecked};
    const bool isRead = source.reply.errors.empty();
    const auto namesVersion = [](const std::string& option) { return option.starts_with("-cl-std="); };
    if (isRead && !features.mayLackBuiltins(job.options, source.request.source)
        && (std::ranges::none_of(job.options, namesVersion) || compiler.takes(BuildOptions(job.options).compilerFlags)))
        return std::nullopt;

    const auto built = source.build(compiler, BuildStep::AsWritten);
    auto errors = source.compileErrors(built.log);
    readWithoutRunning(source, job, compiler);
    if (built.program && source.reply.errors.empty())
        return std::nullopt;
    if (built.program) {
        makePlan(job, signaturesOf(*built.program, device.handle), device.info, order.outFolder);
        return CheckResult{.notCovered = {"the kernel's code, which only the driver's compiler accepts: "
                                          + source.reply.errors[0].full()},
                           .shortfall = nothingChecked};
    }
    if (isRead || !source.reply.errors.empty())
        return CheckResult{source.compileErrors(built.log)};
    errors.front().remark.text += features.explain(errors.front().remark.text);
    return CheckResult{errors};
}

CheckResult examineOrThrow(const CheckOrder& order)
{
    const auto job = JobFile::load(order.file, order.overrides);
    const auto device = Device::open(order.device);
    const Compiler compiler(device);
    JobSource source(job, device.info);
    putInPlace(order.unsaved, source.request);
    source.request.mostMacroTokens = heavyExpansion;
    if (auto result = examineSource(order, job, source, compiler))
        return *result;

    const auto plan = makePlan(job, source.reply.signatures, device.info, order.outFolder);
    const auto reply = checkLaunches(source.request, knownLaunchesOf(plan), device.info);
    auto result = reply ? CheckResult{reply->findings}
                        : CheckResult{.notCovered = {"the kernel's code: the kernel tool crashed or ran out of time"},
                                      .shortfall = nothingChecked};
    if (order.isDeep)
        checkDeeply(order, source, plan, device.info, result);
    return result;
}

} // namespace

CheckResult checkJob(const CheckOrder& order)
try {
    return examineOrThrow(order);
} catch (const FoundFault& fault) {
    return {{fault.finding}, {"the kernel's code, until the launch is one that the device takes"}};
} catch (const Error& error) {
    return {.failure = error.status(), .message = error.what()};
} catch (const cl::Error& error) {
    return {.failure = ExitStatus::RunFailed, .message = describe(error)};
}

} // namespace leash
