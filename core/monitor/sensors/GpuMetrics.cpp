#include "core/monitor/sensors/GpuMetrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace leash {
namespace {

/// Byte offsets in the kernel's gpu_metrics_vF_R, for a range of revisions. Zero stands for a field that is not there.
struct MetricsLayout {
    unsigned format, firstRevision, lastRevision;
    std::size_t activity, temperature, power, clock, throttle, hotspot, residencies;
};

constexpr std::array<MetricsLayout, 8> metricsLayouts{{{1, 0, 0, 28, 16, 34, 40, 0, 18, 0},
                                                       {1, 1, 2, 16, 4, 22, 40, 0, 6, 0},
                                                       {1, 3, 3, 16, 4, 22, 40, 112, 6, 0},
                                                       {1, 4, 5, 12, 4, 10, 0, 0, 4, 0},
                                                       {2, 0, 0, 40, 16, 44, 68, 0, 0, 0},
                                                       {2, 1, 1, 28, 4, 40, 64, 0, 0, 0},
                                                       {2, 2, 4, 28, 4, 40, 64, 120, 0, 0},
                                                       {3, 0, 0, 42, 4, 112, 174, 0, 0, 228}}};

/// Renoir, Rembrandt, Phoenix and their kin.
constexpr std::array<std::string_view, 10> chipsInHundredths{"1002:1636", "1002:1638", "1002:164C", "1002:15E7",
                                                             "1002:164D", "1002:1681", "1002:15BF", "1002:15C8",
                                                             "1002:1900", "1002:1901"};

/// A field that the firmware does not fill is all ones.
template <class T>
std::optional<T> fieldAt(std::string_view bytes, std::size_t offset)
{
    T value{};
    if (offset == 0 || offset + sizeof value > bytes.size())
        return std::nullopt;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value == std::numeric_limits<T>::max() ? std::nullopt : std::optional(value);
}

std::optional<double> dividedBy(std::optional<double> value, double divisor)
{
    return value ? std::optional(*value / divisor) : std::nullopt;
}

/// They follow the table's first temperature. The hottest of an APU's cores stands for all of them.
std::map<std::string, double> otherTemperaturesIn(std::string_view table, const MetricsLayout& layout)
{
    std::map<std::string, double> found;
    const auto add = [&](const char* name, std::size_t place, double divisor) {
        // Firmware also leaves zero where a board has no such sensor.
        if (const auto raw = fieldAt<std::uint16_t>(table, layout.temperature + 2 * place); raw > 0)
            found[name] = std::max(found[name], raw.value_or(0) / divisor);
    };
    if (layout.format > 1) {
        add("soc", 1, 100);
        for (std::size_t core = 0; core < (layout.format == 2 ? 8U : 16U); ++core)
            add("cpu", 2 + core, 100);
    } else if (layout.lastRevision <= 3) {
        add("vr_gfx", 3, 1);
        add("vr_soc", 4, 1);
        add("vr_mem", 5, 1);
    } else {
        add("vr_soc", 2, 1);
    }
    return found;
}

} // namespace

std::string_view nameOf(Throttling reason)
{
    constexpr std::array names{"power", "current", "thermal", "other"};
    return names.at(static_cast<std::size_t>(reason));
}

std::optional<GpuMetrics> GpuMetrics::parse(std::string_view bytes, std::string_view pciId)
{
    if (bytes.size() < 4)
        return std::nullopt;
    const auto byte = [&](std::size_t at) -> unsigned { return static_cast<std::uint8_t>(bytes[at]); };
    const unsigned size = byte(0) | byte(1) << 8;
    const auto* layout = std::ranges::find_if(metricsLayouts, [&](const MetricsLayout& known) {
        return known.format == byte(2) && known.firstRevision <= byte(3) && byte(3) <= known.lastRevision;
    });
    if (layout == metricsLayouts.end() || bytes.size() < size)
        return std::nullopt;

    const auto table = bytes.substr(0, size);
    const auto word = [&](std::size_t at) -> std::optional<double> { return fieldAt<std::uint16_t>(table, at); };
    GpuMetrics metrics{.version = fmt::format("{}.{}", byte(2), byte(3)),
                       .size = size,
                       .activityRaw = word(layout->activity),
                       .activityPercent = word(layout->activity),
                       .temperatureC = dividedBy(word(layout->temperature), layout->format == 1 ? 1 : 100),
                       .socketPowerW = word(layout->power),
                       .averageClockMhz = word(layout->clock),
                       .throttleStatus = fieldAt<std::uint64_t>(table, layout->throttle),
                       .hotspotC = word(layout->hotspot),
                       .otherTemperaturesC = otherTemperaturesIn(table, *layout),
                       .isOfApu = layout->format > 1};
    if (layout->format == 2) {
        const bool isScaleKnown = std::ranges::count(chipsInHundredths, pciId) > 0;
        metrics.activityPercent = isScaleKnown ? dividedBy(metrics.activityRaw, 100) : std::nullopt;
        // Renoir's newer firmware counts whole watts, and no package that is awake draws under a quarter of one.
        metrics.socketPowerW = dividedBy(metrics.socketPowerW, metrics.socketPowerW < 250 ? 1 : 1000);
    } else if (layout->format == 3) {
        metrics.socketPowerW = dividedBy(fieldAt<std::uint32_t>(table, layout->power), 1000);
    }
    if (metrics.activityPercent > 100)
        metrics.activityPercent.reset();
    if (fieldAt<std::uint32_t>(table, layout->residencies)) {
        std::size_t offset = layout->residencies;
        for (auto& residency : metrics.throttleResidencies.emplace())
            residency = fieldAt<std::uint32_t>(table, std::exchange(offset, offset + 4)).value_or(0);
    }
    return metrics;
}

std::optional<std::set<Throttling>> GpuMetrics::throttling(const std::optional<GpuMetrics>& before) const
{
    using enum Throttling;
    std::set<Throttling> reasons;
    if (throttleStatus) {
        // RDNA3 blames its hotspot even when that is cool.
        constexpr std::uint64_t hotspotBit = 1ULL << 36;
        const auto status = *throttleStatus & ~(hotspotC && hotspotC < 90 ? hotspotBit : 0);
        for (const auto& [mask, reason] :
             {std::pair{0xFFULL, Power}, {0xFFULL << 16, Current}, {0xFFFFULL << 32, Thermal}, {3ULL << 56, Other}}) {
            if ((status & mask) != 0)
                reasons.insert(reason);
        }
        return reasons;
    }
    if (!throttleResidencies || !before || !before->throttleResidencies)
        return std::nullopt;
    // PROCHOT, three power limits, and the temperatures of the cores, the graphics and the rest.
    constexpr std::array counted{Thermal, Power, Power, Power, Thermal, Thermal, Thermal};
    for (std::size_t i = 0; i < counted.size(); ++i) {
        if (throttleResidencies->at(i) > before->throttleResidencies->at(i))
            reasons.insert(counted.at(i));
    }
    return reasons;
}

} // namespace leash
