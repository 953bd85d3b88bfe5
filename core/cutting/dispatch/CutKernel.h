#pragma once

#include "core/base/Error.h"
#include "core/cutting/dispatch/Builds.h"
#include "core/cutting/dispatch/Cutter.h"
#include "core/cutting/dispatch/KernelReport.h"
#include "core/cutting/driver/Device.h"
#include "core/cutting/sizing/KernelProfile.h"
#include "core/cutting/sizing/WayChooser.h"
#include "core/kernel/model/Launch.h"

namespace leash {

/// The protection that a kernel can be given, as far as its source and the options can say.
KernelReport protectionOf(const std::string& name, const Analysis& analysis, const CutOptions& options);

/// Whether a kernel has to be rewritten to be cut like this.
bool needsTwin(const Analysis& analysis, Protection cut);

/// One launch's kernel, built for the cut that it needs, or for the finest below that which is exact.
class CutKernel {
public:
    /// No dispatch that is expected to last longer is sent, unless the job is forced.
    static constexpr Duration longestDispatch = 1s;

    /// Throws if the launch would need --force.
    CutKernel(Launch launch, Protection wanted, Builds& builds, const Device& device, const CutOptions& options);

    const Launch& launch() const { return m_launch; }
    cl::Kernel& kernel() { return m_kernel; }
    Protection wanted() const { return m_wanted; }
    Protection cut() const { return m_cut; }
    bool isTwin() const;

    /// How many times as long as the program's own kernel it can be expected to take.
    double slowdown() const;

    /// Without counts.
    KernelReport report() const;

    /// Rough operations in the launch, if the arguments bound them.
    std::optional<double> work() const;

    std::unique_ptr<Cutter> makeCutter(const Way& way, const KernelProfile& profile) const;

    /// For when its cutter has changed to another shape.
    void reshape(const Geometry& geometry) { m_launch.geometry = geometry; }

    /// The device memory that its cutter holds.
    std::uint64_t stateBytes() const;

    /// For a twin that the device turns out not to take, as when it needs more registers than the original.
    void stepDown(const std::string& why);

    Error refusal(std::string_view danger) const;

private:
    void settleOn(Protection most);
    std::optional<std::string> obstacleTo(Protection protection);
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
    const ResumableTwin* m_resumable = nullptr; // once it has been written
    const Device& m_device;
    CutOptions m_options;

    cl::Kernel m_kernel;
    Protection m_wanted;
    Protection m_cut = Protection::Whole;
    bool m_hasLostTwin = false; // to the compiler
    std::vector<std::string> m_reasons;
};

} // namespace leash
