#include "core/monitor/sensors/SysfsSensor.h"

#include <fmt/format.h>

namespace leash {
namespace {

/// A card that is reset or bound anew comes back with another hwmon folder.
constexpr Duration hwmonLifetime = 2s;

/// Beyond these, in °C, lie only the ends of a thermometer's range, such as 511.
constexpr double coldest = -200;
constexpr double hottest = 255;

/// Some firmware says 655 % for "unknown".
std::optional<double> percentOf(const fs::path& file)
{
    const auto percent = numberOf(file);
    return percent >= 0 && percent <= 100 ? percent : std::nullopt;
}

std::optional<double> sensorOf(const fs::path& file, double divisor = 1)
{
    const auto reading = numberOf(file, divisor);
    return reading >= 0 ? unlessStandIn(reading) : std::nullopt;
}

/// The first starred row of a table like "1: 848Mhz *".
std::optional<double> currentLevelOf(const fs::path& file)
{
    const auto table = lowercase(textOf(file).value_or(""));
    for (const auto row : split(table, '\n')) {
        const auto level = split(row, ':').back();
        if (trimmed(row).ends_with('*'))
            return unlessStandIn(parseNumber<double>(trimmed(level.substr(0, level.find("mhz")))));
    }
    return std::nullopt;
}

} // namespace

SysfsSensor::SysfsSensor(SysfsCard card)
    : m_card(std::move(card))
{
}

Reading SysfsSensor::readMemory(const SysfsCard& card)
{
    return {.vramUsedBytes = countOf(card.device / "mem_info_vram_used"),
            .vramTotalBytes = countOf(card.device / "mem_info_vram_total"),
            .gttUsedBytes = countOf(card.device / "mem_info_gtt_used"),
            .gttTotalBytes = countOf(card.device / "mem_info_gtt_total")};
}

Reading SysfsSensor::read(Instant now)
{
    if (now >= m_searchDue) {
        m_searchDue = now + hwmonLifetime;
        findHwmon();
    }
    auto reading = readMemory(m_card);
    if (!m_hwmon.empty())
        readHwmon(now, reading);
    if (m_card.driver == "i915" || m_card.driver == "xe")
        readIntel(reading);
    else
        readAmd(reading);
    return reading;
}

void SysfsSensor::findHwmon()
{
    m_hwmon.clear();
    m_thermometers.clear();
    for (const auto& name : namesIn(m_card.device / "hwmon")) {
        const auto folder = m_card.device / "hwmon" / name;
        // i915 adds a folder for each tile, which holds only a part of the card's energy.
        if (m_hwmon.empty() || textOf(folder / "name") == m_card.driver)
            m_hwmon = folder;
        for (const auto& file : namesIn(folder, "temp")) {
            if (!file.ends_with("_input"))
                continue;
            const auto sensor = file.substr(0, file.find('_'));
            const auto label = textOf(folder / (sensor + "_label")).value_or(sensor);
            // Several can have one label.
            for (int number = 1;
                 !m_thermometers.emplace(number == 1 ? label : fmt::format("{} {}", label, number), folder / file)
                      .second;)
                ++number;
        }
    }
}

void SysfsSensor::readHwmon(Instant now, Reading& reading)
{
    reading.powerAverageW = sensorOf(m_hwmon / "power1_average", 1e6);
    reading.powerInputW = sensorOf(m_hwmon / "power1_input", 1e6);
    reading.powerW = reading.powerAverageW ? reading.powerAverageW : reading.powerInputW;
    if (!reading.powerW)
        reading.powerW = powerFromEnergy(now);
    reading.clockMhz = sensorOf(m_hwmon / "freq1_input", 1e6);
    reading.memoryClockMhz = sensorOf(m_hwmon / "freq2_input", 1e6);
    // AMD's name and Intel's. Zero means that there is no limit.
    for (const auto* name : {"power1_cap", "power1_max"}) {
        if (const auto limit = reading.powerLimitW ? std::nullopt : sensorOf(m_hwmon / name, 1e6); limit > 0)
            reading.powerLimitW = limit;
    }
    reading.fanRpm = sensorOf(m_hwmon / "fan1_input");
    for (const auto& [label, file] : m_thermometers) {
        if (const auto degrees = unlessStandIn(numberOf(file, 1e3)); degrees > coldest && degrees < hottest)
            reading.temperaturesC[label] = *degrees;
    }
}

std::optional<double> SysfsSensor::powerFromEnergy(Instant now)
{
    // xe has the whole card's, or else only the package's.
    auto joules = numberOf(m_hwmon / "energy1_input", 1e6);
    if (!joules)
        joules = numberOf(m_hwmon / "energy2_input", 1e6);
    const auto before = std::exchange(m_energy, joules ? std::optional(Energy{now, *joules}) : std::nullopt);
    if (!before || !(joules > before->joules) || now <= before->time)
        return std::nullopt;
    return (*joules - before->joules) / toSeconds(now - before->time);
}

void SysfsSensor::readAmd(Reading& reading)
{
    reading.busyPercent = percentOf(m_card.device / "gpu_busy_percent");
    reading.memoryBusyPercent = percentOf(m_card.device / "mem_busy_percent");
    reading.dpmClockMhz = currentLevelOf(m_card.device / "pp_dpm_sclk");
    if (!reading.clockMhz)
        reading.clockMhz = reading.dpmClockMhz;
    if (!reading.memoryClockMhz)
        reading.memoryClockMhz = currentLevelOf(m_card.device / "pp_dpm_mclk");
    reading.metrics = GpuMetrics::parse(tryReadFile(m_card.device / "gpu_metrics").value_or(""), m_card.pciId);
    if (reading.metrics)
        reading.throttling = reading.metrics->throttling(m_metrics);
    m_metrics = reading.metrics;
    // Those from before there was a table have a sensor for the north bridge's voltage.
    reading.isApu = reading.metrics ? reading.metrics->isOfApu : textOf(m_hwmon / "in1_label") == "vddnb";
}

void SysfsSensor::readIntel(Reading& reading) const
{
    const bool isXe = m_card.driver == "xe";
    const auto frequencies = m_card.device / "tile0/gt0/freq0";
    reading.gtClockMhz = numberOf(isXe ? frequencies / "act_freq" : m_card.drm / "gt_act_freq_mhz");

    const std::string reason = isXe ? frequencies / "throttle/reason_" : m_card.drm / "gt/gt0/throttle_reason_";
    const auto status = numberOf(isXe ? frequencies / "throttle/status" : fs::path(reason + "status"));
    if (!status)
        return;
    auto& reasons = reading.throttling.emplace();
    if (status == 0)
        return;
    using enum Throttling;
    for (const auto& [name, kind] : {std::pair{"pl1", Power},
                                     {"pl2", Power},
                                     {"pl4", Power},
                                     {"vr_tdc", Current},
                                     {"thermal", Thermal},
                                     {"prochot", Thermal},
                                     {"ratl", Thermal},
                                     {"vr_thermalert", Thermal}}) {
        if (numberOf(reason + name) > 0)
            reasons.insert(kind);
    }
    if (reasons.empty())
        reasons.insert(Other);
}

} // namespace leash
