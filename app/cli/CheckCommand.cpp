#include "app/cli/CheckCommand.h"

#include "app/cli/Terminal.h"
#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "core/jobs/check/CheckOrder.h"

namespace leash::cli {
namespace {

CheckResult askChecker(const JobRequest& request, bool isDeep)
{
    const CheckOrder order{request.file, request.overrides, request.device, request.outFolder, isDeep};
    const auto limit = request.buildTimeout + (isDeep ? CheckOrder::deepLimit : 0s) + 5s;
    const auto outcome = capture({.program = folders::helper("gpuleash-checker")}, pack(order), limit);
    if (!outcome.ending)
        throw Error(ExitStatus::BuildFailed, "the driver did not answer within {}", formatDuration(limit));
    if (!outcome.ending->succeeded())
        throw Error(ExitStatus::RunFailed, "the check could not be finished ({}) {}", outcome.ending->describe(),
                    trimmed(outcome.errors));
    auto result = Json::from_msgpack(outcome.output).get<CheckResult>();
    if (result.failure != ExitStatus::Done)
        throw Error(result.failure, "{}", result.message);
    return result;
}

} // namespace

Report checkJob(const JobRequest& request, bool isDeep, bool asJson)
{
    const auto result = askChecker(request, isDeep);
    const auto& findings = result.findings;
    const auto errors = static_cast<std::size_t>(std::ranges::count(findings, true, &Finding::isError));
    if (asJson) {
        fmt::print(
            "{}\n",
            dump({{"findings", findings}, {"not_covered", result.notCovered}, {"shortfall", result.shortfall}}, 2));
    } else {
        for (const auto& finding : findings)
            fmt::print("{}\n", printable(finding.withSourceLine()));
        for (const auto& gap : result.notCovered)
            fmt::print("not covered: {}\n", printable(gap));
        const auto counts = formatCount(errors, "error", "errors") + ", "
            + formatCount(findings.size() - errors, "warning", "warnings")
            + (result.shortfall ? "; " + *result.shortfall : "");
        fmt::print("{}: {}\n", printable(request.name()),
                   findings.empty() ? result.shortfall.value_or("no findings") : counts);
    }
    return {.exitStatus = errors > 0 ? ExitStatus::Rejected : ExitStatus::Done, .findings = findings};
}

} // namespace leash::cli
