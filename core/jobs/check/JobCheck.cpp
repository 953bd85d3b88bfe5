#include "core/jobs/check/JobCheck.h"

#include "core/jobs/check/DeepCheck.h"
#include "core/jobs/file/KnownLaunches.h"
#include "core/kernel/findings/Check.h"
#include "core/kernel/findings/CheckRequest.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/FoundFault.h"

namespace leash {
namespace {

/// Only the driver can say whether what Clang rejects is wrong, or is the driver's own dialect.
CheckResult examineUnread(const CheckOrder& order, const JobFile& job, const JobSource& source,
                          const Compiler& compiler)
{
    const auto& device = compiler.device();
    if (source.reply.isTooLarge)
        return {checkLaunches(source.request, {}, device.info).value_or(std::vector<Finding>{}),
                {"the kernel's code, which is too large to be read"}};
    const auto built = source.build(compiler, BuildStep::AsWritten);
    if (!built.program)
        return {source.compileErrors(built.log)};
    makePlan(job, signaturesOf(*built.program, device.handle), device.info, order.outFolder);
    return {.notCovered = {"the kernel's code, which only the driver's compiler accepts: "
                           + source.reply.errors[0].full()}};
}

CheckResult examineOrThrow(const CheckOrder& order)
{
    const auto job = JobFile::load(order.file, order.overrides);
    const auto device = Device::open(order.device);
    const Compiler compiler(device);
    JobSource source(job, device.info);
    putInPlace(order.unsaved, source.request);
    source.request.mostMacroTokens = heavyExpansion;
    source.read([&](const std::vector<std::string>& names) {
        return compiler.macrosWithoutRunning(names, BuildOptions(job.options).compilerFlags);
    });
    if (!source.reply.errors.empty())
        return examineUnread(order, job, source, compiler);

    const auto plan = makePlan(job, source.reply.signatures, device.info, order.outFolder);
    const auto findings = checkLaunches(source.request, knownLaunchesOf(plan), device.info);
    auto result = findings
        ? CheckResult{*findings}
        : CheckResult{.notCovered = {"the kernel's code: the kernel tool crashed or ran out of time"}};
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
