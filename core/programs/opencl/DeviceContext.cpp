#include "core/programs/opencl/DeviceContext.h"

#include "core/cutting/dispatch/Cutter.h"

#include <fmt/format.h>

namespace leash::layer {
namespace {

cl::Kernel localSizeProbe(const Device& device, const std::optional<Size3>& required)
{
    const auto attribute =
        required ? fmt::format("__attribute__((reqd_work_group_size({})))", fmt::join(*required, ",")) : "";
    cl::Program program(device.context, "__kernel " + attribute + R"( void leash_local_size(__global uint* sizes) {
        if ((get_global_id(0) | get_global_id(1) | get_global_id(2)) == 0)
            vstore3((uint3)(get_local_size(0), get_local_size(1), get_local_size(2)), 0, sizes);
    })");
    program.build({device.handle});
    return {program, "leash_local_size"};
}

} // namespace

DeviceContext::DeviceContext(cl::Context context, const cl::Device& device)
    : m_device(device, infoOf(device), std::move(context))
{
}

std::optional<Size3> DeviceContext::driversLocalSize(const Geometry& geometry, const std::optional<Size3>& required)
{
    constexpr std::size_t sizesKept = 1024;
    const std::tuple question(geometry.dimensions, geometry.global, required);
    const std::scoped_lock lock(m_mutex);
    if (const auto known = m_localSizes.find(question); known != m_localSizes.end())
        return known->second;
    if (m_localSizes.size() == sizesKept)
        m_localSizes.clear();
    if (!m_probes.contains(required))
        m_probes[required] = localSizeProbe(m_device, required);

    std::array<cl_uint, 3> sizes{};
    const cl::Buffer answer(m_device.context, CL_MEM_WRITE_ONLY, sizeof sizes);
    auto& probe = m_probes[required];
    probe.setArg(0, answer);
    const auto global = toRange(geometry.dimensions, geometry.global);
    if (clEnqueueNDRangeKernel(m_device.queue(), probe(), geometry.dimensions, nullptr, global, nullptr, 0, nullptr,
                               nullptr)
        != CL_SUCCESS)
        return m_localSizes[question];
    m_device.queue.enqueueReadBuffer(answer, CL_TRUE, 0, sizeof sizes, sizes.data());
    return m_localSizes[question] = Size3{sizes[0], sizes[1], sizes[2]};
}

} // namespace leash::layer
