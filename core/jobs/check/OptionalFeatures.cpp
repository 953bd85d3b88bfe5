#include "core/jobs/check/OptionalFeatures.h"

#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash {
namespace {

struct KnownFeature {
    const char* name;
    const char* telltale; // in Clang's errors
};

constexpr auto genericAddressSpace = "__opencl_c_generic_address_space";
constexpr std::array knownFeatures{KnownFeature{"__opencl_c_program_scope_global_variables", "program scope"},
                                   KnownFeature{"__opencl_c_subgroups", "sub_group"},
                                   KnownFeature{"__opencl_c_work_group_collective_functions", "work_group_"},
                                   KnownFeature{"__opencl_c_pipes", "pipe"},
                                   KnownFeature{"__opencl_c_device_enqueue", "queue"},
                                   KnownFeature{"__opencl_c_read_write_images", "read_write"},
                                   KnownFeature{"__opencl_c_atomic_scope_all_devices", "memory_scope_all"},
                                   KnownFeature{"__opencl_c_atomic_scope_device", "atomic_"},
                                   KnownFeature{"__opencl_c_atomic_order_seq_cst", "atomic_"},
                                   KnownFeature{"cl_khr_int64_base_atomics", "atom_"},
                                   KnownFeature{"cl_khr_fp16", "half"},
                                   KnownFeature{genericAddressSpace, "address space"}};

} // namespace

OptionalFeatures::OptionalFeatures(const Device& device)
    : m_device(device.info)
    , m_names(splitWords(device.info.extensions))
{
    std::array<cl_name_version, 256> features{};
    std::size_t bytes = 0;
    m_listsFeatures =
        clGetDeviceInfo(device.handle(), CL_DEVICE_OPENCL_C_FEATURES, sizeof features, features.data(), &bytes)
        == CL_SUCCESS;
    for (std::size_t i = 0; m_listsFeatures && i < bytes / sizeof features[0]; ++i)
        m_names.emplace_back(features.at(i).name);
}

std::vector<std::string> OptionalFeatures::restricted(std::vector<std::string> options) const
{
    // What OpenCL C 2.0 requires, 3.0 lets a device leave out, and Clang can only turn it off there.
    if (m_listsFeatures)
        std::ranges::replace(options, std::string("-cl-std=CL2.0"), std::string("-cl-std=CL3.0"));
    std::string option = "-cl-ext=-all";
    for (const auto& [name, telltale] : knownFeatures)
        option += m_listsFeatures && std::ranges::count(m_names, name) == 0 ? fmt::format(",-{}", name) : "";
    for (const auto& name : m_names)
        option += ",+" + name;
    options.push_back(option);
    return options;
}

bool OptionalFeatures::mayLackBuiltins(const std::vector<std::string>& options, std::string_view source) const
{
    // In OpenCL C 2.0 these take generic pointers, whatever they are given.
    constexpr std::array takePointers{"vload", "vstore", "atomic_", "sincos",   "fract",
                                      "frexp", "modf",   "remquo",  "lgamma_r", "wait_group_events"};
    return m_listsFeatures && std::ranges::count(options, "-cl-std=CL2.0") > 0
        && std::ranges::count(m_names, genericAddressSpace) == 0
        && std::ranges::any_of(takePointers, [&](const char* name) { return source.find(name) != std::string::npos; });
}

std::string OptionalFeatures::explain(std::string_view error) const
{
    for (const auto& [name, telltale] : knownFeatures) {
        if (std::ranges::count(m_names, name) == 0 && error.find(telltale) != std::string_view::npos)
            return fmt::format("; {} lacks the optional feature {}", m_device.name, name);
    }
    return fmt::format("; this needs an optional feature that {} lacks", m_device.name);
}

} // namespace leash
