#pragma once

#include "core/cutting/dispatch/Cutter.h"
#include "core/cutting/sizing/Limits.h"

#include <deque>

namespace leash {

/// Sends a box of work-groups at a time: to a range twin, or to a kernel without hidden arguments at an offset.
class RangeCutter : public Cutter {
public:
    RangeCutter(cl::Kernel kernel, std::optional<cl_uint> firstHiddenArgument, const Geometry& geometry,
                const RangeSizer::Limits& limits);

    void open() override { m_sent = 0; }
    bool isSent() const override { return m_sent == m_geometry.groupCount(); }
    std::optional<Duration> peek() const override;
    Events send(const cl::CommandQueue& queue) override;
    LaunchPiece piece() const override;
    void learn(Duration took) override;
    void setSlice(Duration slice) override { m_sizer.setSlice(slice); }
    double progress() const override;

private:
    struct Flight {
        std::uint64_t first = 0;
        std::uint64_t planned = 0;
        std::uint64_t sent = 0;
    };

    Box nextBox() const;

    cl::Kernel m_kernel;
    std::optional<cl_uint> m_firstHiddenArgument;
    Geometry m_geometry;
    LaunchPiece m_whole;
    RangeSizer m_sizer;
    std::uint64_t m_sent;
    std::deque<Flight> m_inFlight;
};

} // namespace leash
