#include "core/telemetry/Sysfs.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace leash {
namespace {

std::optional<std::string> textOf(const fs::path& file)
{
    const auto contents = tryReadFile(file).value_or("");
    return trimmed(contents).empty() ? std::nullopt : std::optional<std::string>(trimmed(contents));
}

template <class Number = double>
std::optional<Number> numberOf(const fs::path& file, Number divisor = 1)
{
    const auto number = parseNumber<Number>(textOf(file).value_or(""));
    return number ? std::optional(*number / divisor) : std::nullopt;
}

/// The starred row of a table like "1: 848Mhz *".
std::optional<double> currentLevelOf(const fs::path& file)
{
    const auto table = lowercase(textOf(file).value_or(""));
    for (const auto row : split(table, '\n')) {
        const auto level = split(row, ':').back();
        if (trimmed(row).ends_with('*'))
            return parseNumber<double>(trimmed(level.substr(0, level.find("mhz"))));
    }
    return std::nullopt;
}

Reading readHwmon(const fs::path& hwmon)
{
    Reading reading{.powerW = numberOf(hwmon / "power1_average", 1e6),
                    .clockMhz = numberOf(hwmon / "freq1_input", 1e6),
                    .fanRpm = numberOf(hwmon / "fan1_input")};
    if (!reading.powerW)
        reading.powerW = numberOf(hwmon / "power1_input", 1e6);

    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator(hwmon, ignored)) {
        const auto name = file.filename().string();
        const auto sensor = name.substr(0, name.find('_'));
        if (const auto degrees =
                name.starts_with("temp") && name.ends_with("_input") ? numberOf(file, 1e3) : std::nullopt)
            reading.temperaturesC[textOf(hwmon / (sensor + "_label")).value_or(sensor)] = *degrees;
    }
    return reading;
}

} // namespace

std::vector<SysfsCard> SysfsCard::findAll(const fs::path& sysfs)
{
    std::vector<SysfsCard> cards;
    std::error_code ignored;
    for (const fs::path& path : fs::directory_iterator(sysfs / "class/drm", ignored)) {
        // "card0-DP-1" is a connector.
        const auto name = path.filename().string();
        if (!name.starts_with("card") || !parseNumber<unsigned>(name.substr(4)))
            continue;
        if (SysfsCard card(path / "device"); !card.m_pci.empty())
            cards.push_back(std::move(card));
    }
    std::ranges::sort(cards, {}, &SysfsCard::m_pci);
    return cards;
}

SysfsCard::SysfsCard(fs::path device)
    : m_device(std::move(device))
{
    const auto uevent = textOf(m_device / "uevent").value_or("");
    for (const auto line : split(uevent, '\n')) {
        const auto parts = split(line, '=');
        if (parts[0] == "DRIVER")
            m_driver = parts.back();
        else if (parts[0] == "PCI_SLOT_NAME")
            m_pci = parts.back();
        else if (parts[0] == "PCI_ID")
            m_pciId = parts.back();
    }
}

std::optional<std::string> SysfsCard::productName() const
{
    return textOf(m_device / "product_name");
}

std::string SysfsCard::genericName() const
{
    static const std::map<std::string, std::string_view> vendors{
        {"1002", "AMD "}, {"10DE", "NVIDIA "}, {"8086", "Intel "}};
    const auto vendor = vendors.find(m_pciId.substr(0, 4));
    return fmt::format("{}GPU {}", vendor == vendors.end() ? "" : vendor->second, m_pciId);
}

bool SysfsCard::isAsleep() const
{
    const auto status = textOf(m_device / "power/runtime_status").value_or("active");
    return status != "active" && status != "unsupported";
}

Reading SysfsCard::read()
{
    // These two are the driver's bookkeeping, and wake nothing.
    Reading reading{.vramUsedBytes = numberOf<std::uint64_t>(m_device / "mem_info_vram_used"),
                    .vramTotalBytes = numberOf<std::uint64_t>(m_device / "mem_info_vram_total")};
    if (isAsleep())
        return reading;

    // Some firmware says 655 % for "unknown".
    if (const auto busy = numberOf(m_device / "gpu_busy_percent"); busy >= 0 && busy <= 100)
        reading.busyPercent = busy;
    std::error_code ignored;
    for (const fs::path& hwmon : fs::directory_iterator(m_device / "hwmon", ignored))
        reading.fillGapsFrom(readHwmon(hwmon));
    if (!reading.clockMhz)
        reading.clockMhz = currentLevelOf(m_device / "pp_dpm_sclk");
    return reading;
}

} // namespace leash
