#include "core/monitor/timeline/Measures.h"

#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash {

std::string_view nameOf(Quantity quantity)
{
    constexpr std::array names{"Load", "Memory", "Temperature", "Power", "Clock", "Fan"};
    return names.at(static_cast<std::size_t>(quantity));
}

std::vector<Measure> measuresOf(const Reading& reading, bool isCpu)
{
    std::vector<Measure> all;
    const auto add = [&](Quantity quantity, std::string label, std::optional<double> value,
                         std::optional<double> limit = {}) {
        if (value)
            all.push_back({quantity, std::move(label), *value, limit > 0 ? limit : std::nullopt});
    };
    add(Quantity::Load, isCpu ? "CPU" : "GPU", reading.busyPercent);
    add(Quantity::Load, "memory", reading.memoryBusyPercent);

    if (reading.isApu && reading.gttUsedBytes)
        add(Quantity::Memory, "in all", reading.memoryUsedBytes(), reading.memoryTotalBytes());
    add(Quantity::Memory, isCpu ? "RAM" : "VRAM", reading.vramUsedBytes, reading.vramTotalBytes);
    add(Quantity::Memory, "GTT", reading.gttUsedBytes, reading.gttTotalBytes);

    const auto temperatures = reading.allTemperaturesC();
    const auto isMain = [](const std::string& label) { return label == "edge" || label == "pkg"; };
    const auto rankOf = [&](const std::string& label) {
        return isMain(label) ? 0 : reading.temperaturesC.contains(label) ? 1 : 2;
    };
    for (const int rank : {0, 1, 2}) {
        for (const auto& [label, celsius] : temperatures)
            add(Quantity::Temperature, label, rankOf(label) == rank ? std::optional(celsius) : std::nullopt);
    }

    add(Quantity::Power, "drawn", reading.powerW, reading.powerLimitW);
    add(Quantity::Frequency, "core", reading.coreClockMhz());
    add(Quantity::Frequency, "memory", reading.memoryClockMhz);
    add(Quantity::Fan, "fan", reading.fanRpm);
    return all;
}

std::string formatMeasure(Quantity quantity, double value, std::optional<double> limit)
{
    constexpr std::array units{"%", "", "°C", "W", "MHz", "rpm"};
    const auto textOf = [&](double amount) {
        return quantity == Quantity::Memory
            ? formatBytes(static_cast<std::uint64_t>(std::clamp(amount, 0.0, 0x1p63)))
            : fmt::format("{:.0f} {}", amount, units.at(static_cast<std::size_t>(quantity)));
    };
    auto text = textOf(value);
    if (!limit)
        return text;
    const auto ofLimit = textOf(*limit);
    if (const auto unit = text.find(' '); ofLimit.ends_with(text.substr(unit)))
        text.erase(unit);
    return text + " / " + ofLimit;
}

} // namespace leash
