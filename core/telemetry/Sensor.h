#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace leash {

/// What a card says of itself at one instant. What it does not say is absent, never zero.
struct Reading {
    std::optional<double> busyPercent;
    std::optional<std::uint64_t> vramUsedBytes;
    std::optional<std::uint64_t> vramTotalBytes;
    std::map<std::string, double> temperaturesC;
    std::optional<double> powerW;
    std::optional<double> clockMhz;
    std::optional<double> fanRpm;

    void fillGapsFrom(const Reading& other);

    /// The one to show where there is room for one.
    std::optional<double> temperatureC() const;
};

class Sensor {
public:
    virtual ~Sensor() = default;
    virtual Reading read() = 0;
};

} // namespace leash
