#pragma once

#include "core/dispatch/Cutter.h"
#include "core/job/Plan.h"
#include "core/queue/JobRequest.h"
#include "core/run/Program.h"
#include "core/sizing/FuelSizer.h"

namespace leash {

/// One step's kernel, built at the most protection that it can be given exactly.
class CutKernel {
public:
    /// No dispatch that is expected to last longer is sent, unless the job is forced.
    static constexpr Duration longestDispatch = 1s;

    /// Throws if the step would need --force.
    CutKernel(StepPlan step, Program& program, const Device& device, const CutOptions& options);

    const StepPlan& step() const { return m_step; }
    cl::Kernel& kernel() { return m_kernel; }
    Protection protection() const { return m_protection; }
    bool isExact() const;
    std::optional<std::string> reason() const;

    /// Rough operations in all of the step's launches, if the arguments bound them.
    std::optional<double> work() const;

    std::unique_ptr<Cutter> makeCutter() const;

    /// For a twin that the device turns out not to take, as when it needs more registers than the original.
    void stepDown(const std::string& why);

    Error refusal(std::string_view danger) const;

private:
    void settleOn(Protection most);
    std::optional<std::string> obstacleTo(Protection protection) const;
    std::optional<std::string> tryBuild(Protection protection);
    void checkIsSafe(Protection protection) const;

    Duration slice() const { return m_options.slice.value_or(m_device.info.defaultSlice()); }
    std::optional<Interval> workPerItem() const;
    std::vector<std::uint64_t> localArgumentBytes() const;
    std::uint64_t stateBytesPerSlot() const;
    std::optional<FuelSizer::Limits> poolLimits() const;

    StepPlan m_step;
    Program& m_program;
    const Analysis& m_analysis;
    const Device& m_device;
    CutOptions m_options;

    cl::Kernel m_kernel;
    Protection m_protection = Protection::Whole;
    std::vector<std::string> m_reasons;
};

} // namespace leash
