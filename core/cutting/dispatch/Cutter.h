#pragma once

#include "core/cap/board/Seat.h"
#include "core/cutting/driver/OpenCl.h"
#include "core/cutting/sizing/FuelSizer.h"
#include "core/kernel/model/Geometry.h"

namespace leash {

/// Turns launches of one kernel and one shape into dispatches, at one level of protection. What it learns of their
/// cost carries over from launch to launch.
class Cutter {
public:
    struct Events {
        cl::Event first; // a dispatch can be several kernels in a row
        cl::Event kernel;
        cl::Event last; // complete when learn() may be called
    };

    virtual ~Cutter() = default;

    /// Begins a launch with the arguments that the kernel has now. Dispatches of the last one may still be in flight.
    virtual void open() = 0;

    /// Between launches: changes to another shape, if it can keep what it holds and has learnt.
    virtual bool reshape(const Geometry& /*geometry*/) { return false; }

    /// Whether all that the launch needs has been sent.
    virtual bool isSent() const = 0;

    /// How long the next dispatch should last; nothing if it has to wait for news of one in flight.
    virtual std::optional<Duration> peek() const = 0;

    virtual Events send(const cl::CommandQueue& queue) = 0;

    /// What the oldest dispatch in flight ran, once it has ended.
    virtual LaunchPiece piece() const = 0;

    /// Called for each dispatch, in the order in which they were sent.
    virtual void learn(Duration took) = 0;

    /// The slice in force, which can change between any two dispatches.
    virtual void setSlice(Duration /*slice*/) {}

    /// Whether a dispatch that outlasts its slice was slowed by something other than its own work.
    virtual bool boundsItsTime() const { return false; }

    /// How much of the launch is done, from 0 to 1.
    virtual double progress() const = 0;

    /// What it has learnt that is worth keeping for another run.
    virtual std::optional<FuelSizer::Memory> memory() const { return std::nullopt; }

    /// The loop that the launch is in, and those around it, if that is known.
    virtual std::vector<SourceLine> position() const { return {}; }
};

inline LaunchPiece wholeLaunchOf(const cl::Kernel& kernel, const Geometry& geometry)
{
    LaunchPiece piece{.groups = geometry.groupCount(), .launchGroups = geometry.groupCount()};
    piece.kernel = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
    return piece;
}

inline cl::NDRange toRange(unsigned dimensions, const Size3& size)
{
    if (dimensions == 1)
        return {size[0]};
    return dimensions == 2 ? cl::NDRange(size[0], size[1]) : cl::NDRange(size[0], size[1], size[2]);
}

inline cl_ulong4 toVector(const Size3& size)
{
    return {{size[0], size[1], size[2], 0}};
}

} // namespace leash
