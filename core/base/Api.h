#pragma once

#include "core/base/Json.h"

#include <array>
#include <set>

namespace leash {

/// The ways by which a program can reach a device.
enum class Api { OpenCl, Vulkan, Cuda, Hip };

NLOHMANN_JSON_SERIALIZE_ENUM(Api,
                             {{Api::OpenCl, "opencl"}, {Api::Vulkan, "vulkan"}, {Api::Cuda, "cuda"}, {Api::Hip, "hip"}})

using Apis = std::set<Api>;

inline Apis allApis()
{
    return {Api::OpenCl, Api::Vulkan, Api::Cuda, Api::Hip};
}

/// As options and JSON have it.
inline std::string wordOf(Api api)
{
    return Json(api).get<std::string>();
}

constexpr std::string_view nameOf(Api api)
{
    constexpr std::array names{"OpenCL", "Vulkan", "CUDA", "HIP"};
    return names.at(static_cast<std::size_t>(api));
}

/// CUDA's and HIP's are paced whole, by design.
constexpr bool cutsLaunches(Api api)
{
    return api == Api::OpenCl || api == Api::Vulkan;
}

} // namespace leash
