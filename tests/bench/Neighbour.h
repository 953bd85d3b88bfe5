#pragma once

#include "core/opencl/Device.h"
#include "core/throttle/BusyTime.h"

#include <functional>

namespace leash::bench {

/// Stands for a game or a compositor: 60 frames a second, each four dependent kernels of 1 ms that fill the device.
class Neighbour {
public:
    explicit Neighbour(const DeviceInfo& info);

    std::vector<Span> draw(std::size_t frames);

    /// `wantsMore` is given the number drawn so far.
    std::vector<Span> drawWhile(const std::function<bool(std::size_t)>& wantsMore);

    /// As an idle desktop does: one kernel of a fifth of a millisecond in each frame.
    void idle(std::size_t frames);

private:
    cl::Event send(double milliseconds);

    Device m_device;
    std::size_t m_items;
    cl::Buffer m_buffer;
    cl::Kernel m_kernel;
    double m_roundsPerMillisecond = 10;
};

Duration frameQuantile(const std::vector<Span>& frames, double fraction);

} // namespace leash::bench
