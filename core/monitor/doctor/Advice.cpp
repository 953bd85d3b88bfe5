#include "core/monitor/doctor/Advice.h"

#include <fmt/format.h>

#include <algorithm>

namespace leash {
namespace {

struct DriverPackages {
    std::string_view distribution;
    double firstWithRusticl; // the first release whose Rusticl runs on AMD's cards
    std::string_view rusticl, rocm, intel, nvidia;
};

constexpr std::string_view rocmFromAmd = "rocm-opencl-runtime from AMD's repository";
constexpr std::array<DriverPackages, 4> driverPackages{{
    {"ubuntu", 24.04, "mesa-opencl-icd", rocmFromAmd, "intel-opencl-icd", "libnvidia-compute of your driver's version"},
    {"debian", 13, "mesa-opencl-icd", rocmFromAmd, "intel-opencl-icd", "nvidia-opencl-icd"},
    {"fedora", 39, "mesa-libOpenCL", "rocm-opencl", "intel-compute-runtime", "xorg-x11-drv-nvidia-cuda"},
    {"arch", 0, "opencl-mesa", "rocm-opencl-runtime", "intel-compute-runtime", "opencl-nvidia"},
}};
constexpr DriverPackages anyPackages{
    "", 0, "Mesa's OpenCL driver", "its OpenCL runtime", "Intel's compute runtime", "NVIDIA's OpenCL driver"};

constexpr std::pair firstMesaWithRadeonsi{23, 1};
constexpr unsigned oldestRocmTarget = 90'000; // Vega

const DriverPackages& packagesOf(const Distribution& distribution)
{
    for (const auto& id : distribution.family) {
        if (const auto* found = std::ranges::find(driverPackages, id, &DriverPackages::distribution);
            found != driverPackages.end())
            return *found;
    }
    return anyPackages;
}

std::string amdAdviceFor(const DriverNeed& need, const DriverPackages& packages)
{
    const auto& distribution = need.distribution;
    const auto rocm =
        need.rocmTarget >= oldestRocmTarget ? fmt::format("; or for ROCm, install {}", packages.rocm) : "";
    // A derivative numbers its releases in its own way.
    const bool isOldRelease = packages.firstWithRusticl > 0 && distribution.family.front() == packages.distribution
        && distribution.version && *distribution.version < packages.firstWithRusticl;
    if (isOldRelease)
        return fmt::format("the Mesa of {} offers this card only through Clover, which cannot build most kernels, so "
                           "upgrade to release {} or later and install {}{}",
                           distribution.name, packages.firstWithRusticl, packages.rusticl, rocm);
    if (need.mesa && *need.mesa < firstMesaWithRadeonsi)
        return fmt::format("Mesa {}.{} is too old for Rusticl on this card, so update it to {}.{} or later{}",
                           need.mesa->first, need.mesa->second, firstMesaWithRadeonsi.first,
                           firstMesaWithRadeonsi.second, rocm);
    if (need.hasRusticl)
        return "Rusticl is installed, so see that RUSTICL_ENABLE includes radeonsi, and update Mesa if the card is "
               "newer than it"
            + rocm;
    return fmt::format("for Rusticl, install {} and export RUSTICL_ENABLE=radeonsi{}", packages.rusticl, rocm);
}

} // namespace

Distribution Distribution::from(std::string_view osRelease)
{
    const auto valueOf = [&](std::string_view key) {
        std::string value(fieldOf(osRelease, key).value_or(""));
        std::erase_if(value, [](char c) { return c == '"' || c == '\''; });
        return value;
    };
    Distribution distribution{valueOf("PRETTY_NAME="), {valueOf("ID=")}, parseNumber<double>(valueOf("VERSION_ID="))};
    const auto likes = valueOf("ID_LIKE=");
    for (const auto id : split(likes, ' '))
        distribution.family.emplace_back(id);
    return distribution;
}

Distribution Distribution::current()
{
    return from(textOf("/etc/os-release").value_or(""));
}

std::string adviceFor(const DriverNeed& need)
{
    const auto& packages = packagesOf(need.distribution);
    if (need.kernelDriver == "amdgpu")
        return amdAdviceFor(need, packages);
    if (need.kernelDriver == "radeon")
        return "if it is a GCN card (HD 7700 or later), boot with radeon.si_support=0 radeon.cik_support=0 "
               "amdgpu.si_support=1 amdgpu.cik_support=1, and ask again; older ones have no OpenCL driver";
    if (need.kernelDriver == "nvidia")
        return fmt::format("install {}", packages.nvidia);
    if (need.kernelDriver == "i915" || need.kernelDriver == "xe")
        return fmt::format("install {}", packages.intel);
    return "install its OpenCL driver";
}

} // namespace leash
