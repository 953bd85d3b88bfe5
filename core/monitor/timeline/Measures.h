#pragma once

#include "core/monitor/sensors/Sensor.h"

namespace leash {

/// What shares a unit, and so a graph.
enum class Quantity { Load, Memory, Temperature, Power, Frequency, Fan };
inline constexpr std::array allQuantities{Quantity::Load,  Quantity::Memory,    Quantity::Temperature,
                                          Quantity::Power, Quantity::Frequency, Quantity::Fan};

std::string_view nameOf(Quantity quantity);

/// One sensor's value: in percent, bytes, °C, watts, MHz or rpm.
struct Measure {
    Quantity quantity = Quantity::Load;
    std::string label; // "VRAM", "junction"
    double value = 0;
    std::optional<double> limit; // the memory's size, or the most power that the card may draw
};

/// Those that the reading has, in the order of their quantities. The first of each is the one that stands for it.
std::vector<Measure> measuresOf(const Reading& reading, bool isCpu);

/// "54 °C", or with a limit "120 / 212 W".
std::string formatMeasure(Quantity quantity, double value, std::optional<double> limit = {});

} // namespace leash
