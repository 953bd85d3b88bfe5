#include "core/kernel/findings/Check.h"

#include "core/base/Folders.h"
#include "core/base/Process.h"
#include "core/kernel/findings/AllowComments.h"
#include "core/kernel/findings/LaunchSize.h"

namespace leash {
namespace {

/// The checks bound their own work, so this is only for a source on which Clang itself is slow.
constexpr Duration checkLimit = 10s;

std::optional<CheckReply> ask(const CheckRequest& request)
{
    const auto result = capture({.program = folders::helper("gpuleash-kernel-tool"), .arguments = {"check"}},
                                encode(request), checkLimit);
    return result.ending && result.ending->succeeded() ? std::optional(decodeCheckReply(result.output)) : std::nullopt;
}

} // namespace

std::vector<Finding> checkLaunch(const ToolRequest& source, const Launch& launch, const DeviceInfo& device)
{
    const auto& geometry = launch.geometry;
    if (volumeOf(geometry.global) == 0 || geometry.groupSize() == 0)
        return {};
    const auto fault = faultOfLocalSize(geometry, launch.kernel, device);
    if (!fault)
        return checkLaunches(source, {{launch}}, device).value_or(CheckReply{}).findings;

    // From OpenCL 2.0 on, the last group may be smaller than the others.
    const auto allowsRemainder = [](const std::string& flag) {
        return flag.starts_with("-cl-std=CL") && !flag.starts_with("-cl-std=CL1");
    };
    auto padded = geometry;
    padded.global = padded.local;
    if (std::ranges::any_of(source.options, allowsRemainder) && !faultOfLocalSize(padded, launch.kernel, device))
        return {};
    return {{"launch-size", true, {launch.kernel.where, *fault}}};
}

std::optional<CheckReply> checkLaunches(const ToolRequest& source, const std::vector<KnownLaunch>& launches,
                                        const DeviceInfo& device)
{
    auto reply = ask({source, launches, device});
    if (reply)
        dropSilenced(reply->findings, source);
    return reply;
}

std::optional<Remark> likelyCauseOfSlowBuild(const ToolRequest& source)
{
    return ask({source}).value_or(CheckReply{}).heaviest;
}

} // namespace leash
