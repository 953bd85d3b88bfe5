#pragma once

#include "core/base/Time.h"
#include "core/cap/board/Seat.h"
#include "core/monitor/sensors/GpuMetrics.h"

#include <map>
#include <vector>

namespace leash {

/// One process's use of one card.
struct ProcessUse {
    int pid = 0;
    std::string name;
    std::optional<JobId> job;          // if it is ours
    std::optional<double> busyPercent; // of the busiest engine that runs shaders
    std::map<std::string, double> enginePercents;
    std::optional<std::uint64_t> memoryBytes;
    std::optional<std::uint64_t> gttBytes; // the computer's memory that is mapped for the card
};

struct Reset {
    std::string cause;
    std::vector<JobId> jobs; // that were running on the card
};

enum class CardState {
    Awake,
    Resting, // idle, and left unread so that it can fall asleep
    Asleep,
    Gone,
};
std::string_view nameOf(CardState state);

/// What a card says of itself at one instant. What it does not say is absent, never zero.
struct Reading {
    std::optional<double> busyPercent;
    std::optional<std::uint64_t> vramUsedBytes;
    std::optional<std::uint64_t> vramTotalBytes;
    std::map<std::string, double> temperaturesC;
    std::optional<double> powerW;
    std::optional<double> clockMhz;
    std::optional<double> fanRpm;

    std::optional<std::uint64_t> gttUsedBytes;
    std::optional<std::uint64_t> gttTotalBytes;
    bool isApu = false; // its VRAM is a small part of the computer's memory, and most of what it uses is GTT
    std::optional<double> memoryClockMhz;
    std::optional<double> powerLimitW;
    std::optional<double> memoryBusyPercent;
    std::optional<double> powerAverageW;
    std::optional<double> powerInputW;
    std::optional<double> dpmClockMhz; // the level that amdgpu has chosen
    std::optional<double> gtClockMhz;  // what Intel's drivers have in place of clockMhz
    std::optional<GpuMetrics> metrics;
    std::optional<std::set<Throttling>> throttling;

    std::vector<ProcessUse> processes;   // the busiest first
    std::optional<double> othersPercent; // what those that are not ours use together
    bool areLoadsSampled = false; // the processes' loads are means of spot checks, which can beat against a frame rate
    std::optional<Reset> reset;   // since the last reading
    CardState state = CardState::Awake;
    std::optional<std::string> runtimeStatus;

    /// The ones to show where there is room for one.
    std::optional<double> temperatureC() const;
    std::optional<double> coreClockMhz() const { return clockMhz ? clockMhz : gtClockMhz; }
    std::optional<std::uint64_t> memoryUsedBytes() const { return memoryOf(vramUsedBytes, gttUsedBytes); }
    std::optional<std::uint64_t> memoryTotalBytes() const { return memoryOf(vramTotalBytes, gttTotalBytes); }
    std::optional<std::uint64_t> memoryOf(const ProcessUse& process) const
    {
        return memoryOf(process.memoryBytes, process.gttBytes);
    }

    /// With those that only the firmware's table has.
    std::map<std::string, double> allTemperaturesC() const;

    /// "asleep", "throttled: power, thermal", or nothing.
    std::string remark() const;

private:
    std::optional<std::uint64_t> memoryOf(std::optional<std::uint64_t> vram, std::optional<std::uint64_t> gtt) const
    {
        return isApu && gtt ? vram.value_or(0) + *gtt : vram;
    }
};

class Sensor {
public:
    virtual ~Sensor() = default;

    /// May wake the card.
    virtual Reading read(Instant now) = 0;

    /// Lets go of whatever would keep the card awake, until the next read.
    virtual void release() {}

    /// Asks for fresh figures of processes even where they are dear.
    virtual void hurry() {}
};

} // namespace leash
