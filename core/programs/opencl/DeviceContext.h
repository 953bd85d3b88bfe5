#pragma once

#include "core/cutting/driver/Device.h"
#include "core/kernel/model/Geometry.h"
#include "core/kernel/model/Signature.h"

#include <mutex>

namespace leash::layer {

/// One of the program's contexts on one device, with a queue of our own.
class DeviceContext {
public:
    DeviceContext(cl::Context context, const cl::Device& device);

    const Device& device() const { return m_device; }

    /// The local size that the driver takes where a launch gives none; nothing if it refuses such a launch.
    std::optional<Size3> driversLocalSize(const Geometry& geometry, const Signature& kernel,
                                          const std::vector<std::string>& options);

private:
    /// All that a driver's choice is known to depend on, but for the range.
    struct Traits {
        std::optional<Size3> required;
        bool readsImage = false;
        bool writesImage = false;
        std::string options; // those that allow or forbid groups of several sizes

        bool operator<(const Traits& other) const
        {
            return std::tie(required, readsImage, writesImage, options)
                < std::tie(other.required, other.readsImage, other.writesImage, other.options);
        }
    };

    cl::Kernel probeFor(const Traits& traits) const;

    Device m_device;
    std::mutex m_mutex;
    std::map<Traits, cl::Kernel> m_probes;
    std::map<std::tuple<unsigned, Size3, Traits>, std::optional<Size3>> m_localSizes;
};

} // namespace leash::layer
