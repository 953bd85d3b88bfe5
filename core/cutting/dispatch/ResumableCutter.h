#pragma once

#include "core/cutting/dispatch/Cutter.h"
#include "core/cutting/driver/Device.h"
#include "core/cutting/sizing/FuelSizer.h"
#include "core/kernel/model/Analysis.h"

#include <deque>

namespace leash {

/// Runs a resumable twin's pool of work-groups, as core/kernel/model/Pool.h describes it.
class ResumableCutter : public Cutter {
public:
    struct Setup {
        cl_uint firstHiddenArgument = 0;
        Geometry geometry;
        std::vector<CutLoop> loops;
        std::vector<std::uint64_t> localArgumentBytes;
        std::uint64_t stateBytesPerSlot = 0;
        FuelSizer::Limits limits;
        bool finest = false; // one iteration a dispatch, whatever the clock says
        std::optional<FuelSizer::Memory> memory;
    };

    ResumableCutter(const Device& device, cl::Kernel twin, Setup setup);

    void open() override;
    bool reshape(const Geometry& geometry) override;
    bool isSent() const override { return m_isFinished; }
    std::optional<Duration> peek() const override;
    Events send(const cl::CommandQueue& queue) override;
    LaunchPiece piece() const override;
    void learn(Duration took) override;
    void setSlice(Duration slice) override { m_sizer.setSlice(slice); }
    bool boundsItsTime() const override { return !m_setup.finest; }
    double progress() const override;
    std::optional<FuelSizer::Memory> memory() const override;
    std::vector<SourceLine> position() const override;

private:
    struct Flight {
        std::uint32_t rounds = 1;
        std::uint32_t lastRound = 0;
        std::size_t tally = 0; // where that of its last round is read to
        std::uint64_t launch = 0;
        FuelSizer::Size size;
    };

    /// More than can be in flight.
    static constexpr std::size_t talliesOnHost = 4;

    void setShape();
    FuelSizer::Size nextSize() const;
    std::uint64_t groupsLeft() const { return m_setup.geometry.groupCount() - m_tally.started + m_tally.suspended; }

    cl::Kernel m_twin;
    Setup m_setup;
    LaunchPiece m_whole;
    FuelSizer m_sizer;
    cl::Buffer m_control;
    cl::Buffer m_state;
    pool::Tally* m_tallies; // shared with the device's other cutters, which never run beside it

    std::uint32_t m_round = 0;
    std::size_t m_nextTally = 0;
    std::uint64_t m_launch = 0;
    std::deque<Flight> m_inFlight;
    pool::Tally m_tally; // the latest of this launch
    bool m_isFinished = true;
    std::uint64_t m_dispatchesSent = 0;
    std::uint64_t m_dispatchesLearnt = 0;
    std::uint64_t m_dispatchesNeeded = 1; // by the last launch
};

} // namespace leash
