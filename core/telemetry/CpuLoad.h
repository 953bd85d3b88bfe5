#pragma once

#include "core/base/Files.h"
#include "core/telemetry/Sensor.h"

namespace leash {

/// The whole CPU's load and the machine's memory, which is all the telemetry that a CPU device has.
class CpuLoad : public Sensor {
public:
    explicit CpuLoad(fs::path proc = "/proc");

    /// The load is that since the last call, or since construction.
    Reading read() override;

private:
    struct Ticks {
        double busy = 0;
        double all = 0;
    };

    Ticks ticks() const;

    /// The number after `key` in one of /proc's tables.
    std::optional<double> field(const char* file, std::string_view key) const;

    fs::path m_proc;
    Ticks m_last;
};

} // namespace leash
