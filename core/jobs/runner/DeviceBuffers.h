#pragma once

#include "core/cap/board/Seat.h"
#include "core/cutting/driver/Device.h"
#include "core/jobs/file/Plan.h"
#include "core/jobs/report/Report.h"

namespace leash {

/// A job's buffers and images on the device.
class DeviceBuffers {
public:
    DeviceBuffers(const Plan& plan, const Device& device);

    void setArguments(cl::Kernel& kernel, const StepPlan& step);
    void swap(std::size_t a, std::size_t b) { std::swap(m_objects.at(a), m_objects.at(b)); }

    /// Saves and checks the results. No file is replaced until all have been written. Throws if a result differs.
    /// With `keepAs`, all buffers are also kept for the window.
    void collect(Report& report, std::optional<JobId> keepAs) const;

private:
    cl::Memory create(const MemoryPlan& memory) const;
    Array read(std::size_t index, std::uint64_t first, std::uint64_t count) const;

    const Plan& m_plan;
    const Device& m_device;
    std::vector<cl::Memory> m_objects;
    std::map<const SamplerArgument*, cl::Sampler> m_samplers;
};

} // namespace leash
