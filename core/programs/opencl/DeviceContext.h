#pragma once

#include "core/cutting/driver/Device.h"
#include "core/kernel/model/Geometry.h"

#include <mutex>

namespace leash::layer {

/// One of the program's contexts on one device, with a queue of our own.
class DeviceContext {
public:
    DeviceContext(cl::Context context, const cl::Device& device);

    const Device& device() const { return m_device; }

    /// The local size that the driver takes where a launch gives none; nothing if it refuses such a launch.
    std::optional<Size3> driversLocalSize(const Geometry& geometry, const std::optional<Size3>& required);

private:
    Device m_device;
    std::mutex m_mutex;
    std::map<std::optional<Size3>, cl::Kernel> m_probes;
    std::map<std::tuple<unsigned, Size3, std::optional<Size3>>, std::optional<Size3>> m_localSizes;
};

} // namespace leash::layer
