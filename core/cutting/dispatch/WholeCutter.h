#pragma once

#include "core/cutting/dispatch/Cutter.h"

namespace leash {

/// Sends each launch as it is.
class WholeCutter : public Cutter {
public:
    WholeCutter(cl::Kernel kernel, const Geometry& geometry)
        : m_kernel(std::move(kernel))
        , m_geometry(geometry)
        , m_whole(wholeLaunchOf(m_kernel, geometry))
    {
    }

    void open() override { m_isSent = false; }
    bool isSent() const override { return m_isSent; }
    LaunchPiece piece() const override { return m_whole; }
    double progress() const override { return 0; }

    /// The first launch has to be measured before a second may join it.
    std::optional<Duration> peek() const override
    {
        return m_inFlight > 0 && m_last == 0ns ? std::nullopt : std::optional(m_last);
    }

    Events send(const cl::CommandQueue& queue) override
    {
        const auto range = [&](const Size3& size) { return toRange(m_geometry.dimensions, size); };
        cl::Event event;
        queue.enqueueNDRangeKernel(m_kernel, range(m_geometry.offset), range(m_geometry.global),
                                   range(m_geometry.local), nullptr, &event);
        m_isSent = true;
        ++m_inFlight;
        return {event, event, event};
    }

    void learn(Duration took) override
    {
        m_last = took;
        --m_inFlight;
    }

private:
    cl::Kernel m_kernel;
    Geometry m_geometry;
    LaunchPiece m_whole;
    bool m_isSent = true;
    unsigned m_inFlight = 0;
    Duration m_last{};
};

} // namespace leash
