#pragma once

#include "core/monitor/sensors/Attribute.h"
#include "core/monitor/sensors/Sensor.h"

#include <functional>

namespace leash {

/// The whole CPU's load, the machine's memory, and the load of our own processes.
class CpuLoad : public Sensor {
public:
    CpuLoad(fs::path proc, std::function<std::vector<int>()> ourPids);

    /// The loads are those since the last call.
    Reading read(Instant now) override;

private:
    struct Ticks {
        double busy = 0;
        double all = 0;
        std::map<int, double> ours;
    };

    Ticks ticks() const;

    fs::path m_proc;
    std::function<std::vector<int>()> m_ourPids;
    std::optional<Ticks> m_last;
    double m_others = 0;
};

} // namespace leash
