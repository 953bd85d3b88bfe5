#include "core/programs/opencl/DeviceContext.h"

#include "core/cutting/dispatch/Cutter.h"

#include <fmt/format.h>

namespace leash::layer {

DeviceContext::DeviceContext(cl::Context context, const cl::Device& device)
    : m_device(device, infoOf(device), std::move(context))
{
}

cl::Kernel DeviceContext::probeFor(const Traits& traits) const
{
    const auto attribute = traits.required
        ? fmt::format("__attribute__((reqd_work_group_size({})))", fmt::join(*traits.required, ","))
        : "";
    cl::Program program(m_device.context,
                        fmt::format(R"(__kernel {} void leash_local_size(__global uint* sizes{}{}) {{
        if ((get_global_id(0) | get_global_id(1) | get_global_id(2)) == 0)
            vstore3((uint3)(get_local_size(0), get_local_size(1), get_local_size(2)), 0, sizes);
    }})",
                                    attribute, traits.readsImage ? ", __read_only image2d_t in" : "",
                                    traits.writesImage ? ", __write_only image2d_t out" : ""));
    program.build({m_device.handle}, traits.options.c_str());
    return {program, "leash_local_size"};
}

std::optional<Size3> DeviceContext::driversLocalSize(const Geometry& geometry, const Signature& kernel,
                                                     const std::vector<std::string>& options)
{
    Traits traits{kernel.requiredLocal};
    for (const auto& parameter : kernel.parameters) {
        if (parameter.kind == ParameterKind::Image)
            (parameter.readOnly ? traits.readsImage : traits.writesImage) = true;
    }
    for (const auto& option : options) {
        if (option.starts_with("-cl-std=") || option == "-cl-uniform-work-group-size")
            traits.options += option + ' ';
    }

    constexpr std::size_t sizesKept = 1024;
    const std::tuple question(geometry.dimensions, geometry.global, traits);
    const std::scoped_lock lock(m_mutex);
    if (const auto known = m_localSizes.find(question); known != m_localSizes.end())
        return known->second;
    if (m_localSizes.size() == sizesKept)
        m_localSizes.clear();
    if (!m_probes.contains(traits))
        m_probes.emplace(traits, probeFor(traits));

    std::array<cl_uint, 3> sizes{};
    const cl::Buffer answer(m_device.context, CL_MEM_WRITE_ONLY, sizeof sizes);
    auto& probe = m_probes.at(traits);
    probe.setArg(0, answer);
    std::vector<cl::Image2D> images;
    while (images.size() + 1 < probe.getInfo<CL_KERNEL_NUM_ARGS>()) {
        images.emplace_back(m_device.context, CL_MEM_READ_WRITE, cl::ImageFormat(CL_RGBA, CL_UNORM_INT8), 1, 1);
        probe.setArg(images.size(), images.back());
    }
    const auto global = toRange(geometry.dimensions, geometry.global);
    if (clEnqueueNDRangeKernel(m_device.queue(), probe(), geometry.dimensions, nullptr, global, nullptr, 0, nullptr,
                               nullptr)
        != CL_SUCCESS)
        return m_localSizes[question];
    m_device.queue.enqueueReadBuffer(answer, CL_TRUE, 0, sizeof sizes, sizes.data());
    return m_localSizes[question] = Size3{sizes[0], sizes[1], sizes[2]};
}

} // namespace leash::layer
