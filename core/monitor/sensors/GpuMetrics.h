#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace leash {

/// Why a card runs slower than it could.
enum class Throttling { Power, Current, Thermal, Other };
std::string_view nameOf(Throttling reason);

/// The table that an AMD card's firmware keeps in its gpu_metrics file.
struct GpuMetrics {
    std::string version; // "1.3"
    unsigned size = 0;
    std::optional<double> activityRaw;
    std::optional<double> activityPercent; // absent where the scale depends on a chip that we do not know
    std::optional<double> temperatureC;
    std::optional<double> socketPowerW;
    std::optional<double> averageClockMhz;
    std::optional<std::uint64_t> throttleStatus;
    std::optional<double> hotspotC;
    std::map<std::string, double> otherTemperaturesC; // that hwmon leaves out: voltage regulators, an APU's other parts
    bool isOfApu = false;
    std::optional<std::array<std::uint32_t, 7>> throttleResidencies;

    /// Nothing for a table that is cut short or of an unknown version. `pciId` reads "1002:15BF".
    static std::optional<GpuMetrics> parse(std::string_view bytes, std::string_view pciId);

    /// Some versions only count the time spent throttled, so they need the table that was read before.
    std::optional<std::set<Throttling>> throttling(const std::optional<GpuMetrics>& before) const;
};

} // namespace leash
