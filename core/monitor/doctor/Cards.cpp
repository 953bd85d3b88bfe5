#include "core/base/DriverHabits.h"
#include "core/monitor/doctor/Advice.h"
#include "core/monitor/doctor/Diagnosis.h"
#include "core/monitor/sensors/Kfd.h"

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

/// From a device that any of its drivers offers. Each begins its own version with Mesa's, or with "Mesa" and that.
std::optional<std::pair<int, int>> mesaVersionOf(const std::vector<DeviceInfo>& devices)
{
    for (const auto& device : devices) {
        std::string_view version = device.driverVersion;
        if (version.starts_with("Mesa "))
            version.remove_prefix(5);
        else if (device.platform != "Clover" && device.platform != "rusticl")
            continue;
        if (const auto numbers = split(version, '.'); numbers.size() > 1)
            return std::pair(parseNumber<int>(numbers[0]).value_or(0), parseNumber<int>(numbers[1]).value_or(0));
    }
    return std::nullopt;
}

bool isUsableByJobs(const DeviceInfo& device)
{
    return device.runsJobFiles() && !DriverHabits::of(device).isObsolete;
}

} // namespace

Diagnoses examineCards(const std::vector<CardInfo>& cards, const std::vector<DeviceInfo>& devices)
{
    // Old drivers do not say where their devices are.
    const bool hasStray = std::ranges::any_of(devices, [](const DeviceInfo& device) {
        return isUsableByJobs(device) && device.type == DeviceType::Gpu && !device.pci;
    });
    Diagnoses found;
    for (const auto& card : cards) {
        if (!card.pci)
            continue;
        found.push_back({Diagnosis::Ok,
                         fmt::format("{}: {} at {}, read through {}", card.name, card.driver, *card.pci, card.source)});
        for (const auto& file : deviceFilesOf(card))
            found.push_back(examineAccess(card, file));
        found.push_back({Diagnosis::Note, fmt::format("{}: watchdog {}", card.name, card.watchdog.text)});
        const auto isOfCard = [&](const DeviceInfo& device) {
            return isUsableByJobs(device) && device.key() == card.key();
        };
        if (hasStray || std::ranges::any_of(devices, isOfCard))
            continue;
        found.push_back({Diagnosis::Warning, card.name + ": no usable OpenCL driver offers it",
                         adviceFor({card.driver, Distribution::current(), mesaVersionOf(devices),
                                    Kfd(Roots().sys, *card.pci).target(), isRusticlRegistered()})});
    }
    if (found.empty())
        found.push_back({Diagnosis::Note, "the kernel shows no graphics card"});
    return found;
}

} // namespace leash
