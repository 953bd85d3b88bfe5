#pragma once

#include "core/base/DeviceInfo.h"

namespace leash {

/// What an OpenCL driver does that others do not, and that we have to allow for.
struct DriverHabits {
    /// It compiles a kernel for each local size, when that is first launched.
    bool compilesOnFirstDispatch = false;

    /// It runs commands on the thread that enqueues or waits, and cannot be held up by an event of another's.
    bool isSynchronous = false;

    /// Rusticl. Commands reach the device together when their queue is flushed. With profiling, each goes alone and is
    /// waited for, and so is any question about its status.
    bool submitsOnFlush = false;

    /// ROCm. Commands reach the device as they are enqueued. A small read waits for them under its queue's lock, which
    /// the first question about an event's status takes too.
    bool locksQueueWhileWaiting = false;

    /// ROCm names 256 as its largest group, and runs larger ones for a kernel that requires them.
    bool understatesLargestGroup = false;

    /// Clover builds nothing for cards since RDNA, and only OpenCL C 1.1 for older ones.
    bool isObsolete = false;

    /// NVIDIA. A small transfer keeps the card busy, as a launch does.
    bool isBusyWithSmallTransfers = false;

    /// NVIDIA. Profiling makes every command dearer, but OpenCL 1.0's call still switches it between two commands.
    bool switchesProfiling = false;

    static DriverHabits of(const DeviceInfo& device)
    {
        const bool isRocm = device.platform == "AMD Accelerated Parallel Processing";
        const bool isNvidia = device.platform == "NVIDIA CUDA";
        return {.compilesOnFirstDispatch = device.type == DeviceType::Cpu,
                .isSynchronous = device.platform == "Oclgrind" || device.name.starts_with("basic-")
                    || device.name.starts_with("cpu-minimal"),
                .submitsOnFlush = device.platform == "rusticl",
                .locksQueueWhileWaiting = isRocm,
                .understatesLargestGroup = isRocm,
                .isObsolete = device.platform == "Clover",
                .isBusyWithSmallTransfers = isNvidia,
                .switchesProfiling = isNvidia};
    }
};

} // namespace leash
