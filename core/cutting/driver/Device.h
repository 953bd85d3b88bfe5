#pragma once

#include "core/base/DeviceInfo.h"
#include "core/cutting/driver/PinnedMemory.h"

namespace leash {

struct FoundDevices {
    std::vector<cl::Device> handles;
    std::vector<DeviceInfo> infos;
};

DeviceInfo infoOf(const cl::Device& device);

/// Loads the drivers.
FoundDevices findDevices();

/// A device in use: a context on it, and one queue, in order and with profiling.
struct Device {
    Device(const cl::Device& device, DeviceInfo description);
    Device(const cl::Device& device, DeviceInfo description, cl::Context existing);

    static Device open(const std::optional<std::string>& wanted);

    DeviceInfo info;
    cl::Device handle;
    cl::Context context;
    cl::CommandQueue queue;
    std::shared_ptr<PinnedMemory> pinned = std::make_shared<PinnedMemory>(context, queue);
};

} // namespace leash
