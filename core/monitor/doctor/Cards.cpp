#include "core/monitor/doctor/Diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

namespace leash {
namespace {

std::vector<fs::path> deviceFilesOf(const CardInfo& card)
{
    if (card.driver == "nvidia")
        return {"/dev/nvidiactl"};
    std::vector<fs::path> files;
    for (const auto& sysfs : SysfsCard::findAll(Roots().sys)) {
        for (const auto& node : sysfs.nodes()) {
            if (sysfs.pci == card.pci && node.starts_with("renderD"))
                files.emplace_back("/dev/dri/" + node);
        }
    }
    if (card.driver == "amdgpu" && access("/dev/kfd", F_OK) == 0)
        files.emplace_back("/dev/kfd");
    return files;
}

Diagnosis examineAccess(const CardInfo& card, const fs::path& file)
{
    struct stat status{};
    if (stat(file.c_str(), &status) != 0)
        return {Diagnosis::Fault, fmt::format("{}: {} is missing", card.name, file.string()),
                "in a container, pass it in, as with --device " + file.string()};
    if (access(file.c_str(), R_OK | W_OK) == 0)
        return {Diagnosis::Ok, fmt::format("{}: you may use {}", card.name, file.string())};
    const auto* owners = getgrgid(status.st_gid);
    return {Diagnosis::Fault, fmt::format("{}: you may not use {}", card.name, file.string()),
            owners && status.st_gid != 0 && (status.st_mode & S_IWGRP)
                ? fmt::format("run `sudo usermod -aG {} $USER` and log in again", owners->gr_name)
                : "have it given to the group render, with mode 0660, and join that group"};
}

std::string driverAdviceFor(const CardInfo& card)
{
    if (card.driver == "nvidia")
        return "install nvidia-opencl-icd";
    if (card.driver == "i915" || card.driver == "xe")
        return "install intel-opencl-icd";
    return card.driver == "amdgpu" ? "install mesa-opencl-icd or ROCm's OpenCL runtime" : "install its OpenCL driver";
}

} // namespace

Diagnoses examineCards(const std::vector<CardInfo>& cards, const std::vector<DeviceInfo>& devices)
{
    // Old drivers do not say where their devices are.
    const bool hasStray = std::ranges::any_of(
        devices, [](const DeviceInfo& device) { return device.type == DeviceType::Gpu && !device.pci; });
    Diagnoses found;
    for (const auto& card : cards) {
        if (!card.pci)
            continue;
        found.push_back({Diagnosis::Ok,
                         fmt::format("{}: {} at {}, read through {}", card.name, card.driver, *card.pci, card.source)});
        for (const auto& file : deviceFilesOf(card))
            found.push_back(examineAccess(card, file));
        found.push_back({Diagnosis::Note, fmt::format("{}: watchdog {}", card.name, card.watchdog.text)});
        if (!hasStray && std::ranges::count(devices, card.key(), &DeviceInfo::key) == 0)
            found.push_back({Diagnosis::Warning, card.name + ": no OpenCL driver offers it", driverAdviceFor(card)});
    }
    if (found.empty())
        found.push_back({Diagnosis::Note, "the kernel shows no graphics card"});
    return found;
}

} // namespace leash
