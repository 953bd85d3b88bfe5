#pragma once

#include "core/kernel/findings/CheckRequest.h"

/// The checks of docs/findings.md. They ask the kernel tool, run nothing on a device, and take a fraction of a second.
/// A source that Clang cannot read has no findings here.
namespace leash {

/// Scalars and buffer sizes that the launch leaves out are taken as unknown.
std::vector<Finding> checkLaunch(const ToolRequest& source, const Launch& launch, const DeviceInfo& device);

/// For launches that follow one another on the same buffers. Their sizes must be ones that the device takes.
/// Nothing, if the kernel tool has crashed or run out of time.
std::optional<CheckReply> checkLaunches(const ToolRequest& source, const std::vector<KnownLaunch>& launches,
                                        const DeviceInfo& device);

/// The loop, call or macro that gives a compiler the most to do, if any stands out.
std::optional<Remark> likelyCauseOfSlowBuild(const ToolRequest& source);

} // namespace leash
