#pragma once

#include "core/base/Error.h"
#include "core/cut/Builds.h"
#include "core/dispatch/Cutter.h"
#include "core/kernel/Launch.h"
#include "core/opencl/Device.h"
#include "core/sizing/CutOptions.h"
#include "core/sizing/FuelSizer.h"

namespace leash {

/// One launch's kernel, built at the most protection that it can be given exactly.
class CutKernel {
public:
    /// No dispatch that is expected to last longer is sent, unless the job is forced.
    static constexpr Duration longestDispatch = 1s;

    /// Throws if the launch would need --force.
    CutKernel(Launch launch, Builds& builds, const Device& device, const CutOptions& options);

    const Launch& launch() const { return m_launch; }
    cl::Kernel& kernel() { return m_kernel; }
    Protection protection() const { return m_protection; }
    bool isExact() const;
    std::optional<std::string> reason() const;

    /// Rough operations in the launch, if the arguments bound them.
    std::optional<double> work() const;

    std::unique_ptr<Cutter> makeCutter() const;

    /// The device memory that its cutter holds.
    std::uint64_t stateBytes() const;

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

    Launch m_launch;
    Builds& m_builds;
    const Analysis& m_analysis;
    const Device& m_device;
    CutOptions m_options;

    cl::Kernel m_kernel;
    Protection m_protection = Protection::Whole;
    std::vector<std::string> m_reasons;
};

} // namespace leash
