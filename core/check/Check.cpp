#include "core/check/Check.h"

#include "core/base/Folders.h"
#include "core/base/Process.h"
#include "core/check/Conversation.h"
#include "core/check/LaunchSize.h"
#include "core/check/Silence.h"

namespace leash {
namespace {

/// The checks bound their own work, so this is only for a source on which Clang itself is slow.
constexpr Duration checkLimit = 10s;

CheckReply ask(const CheckRequest& request)
{
    const auto result = capture({.program = folders::helper("gpuleash-kernel-tool"), .arguments = {"check"}},
                                encode(request), checkLimit);
    return result.ending && result.ending->succeeded() ? decodeCheckReply(result.output) : CheckReply{};
}

} // namespace

std::vector<Finding> checkLaunch(const ToolRequest& source, const Launch& launch, const DeviceInfo& device)
{
    const auto& geometry = launch.geometry;
    if (volumeOf(geometry.global) == 0 || geometry.groupSize() == 0)
        return {};
    const auto fault = faultOfLocalSize(geometry, launch.kernel, device);
    if (!fault)
        return checkLaunches(source, {{launch}}, device);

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

std::vector<Finding> checkLaunches(const ToolRequest& source, const std::vector<KnownLaunch>& launches,
                                   const DeviceInfo& device)
{
    auto findings = ask({source, launches, device.localBytes}).findings;
    dropSilenced(findings, source);
    return findings;
}

std::optional<Remark> likelyCauseOfSlowBuild(const ToolRequest& source)
{
    return ask({source}).heaviest;
}

} // namespace leash
