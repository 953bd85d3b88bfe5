#pragma once

#include "core/monitor/sensors/Sensor.h"

#include <memory>

namespace leash {

/// An NVIDIA card through NVML, which comes with the driver and is loaded if it is there.
class NvmlSensor : public Sensor {
public:
    /// Wakes every card.
    static std::vector<std::unique_ptr<NvmlSensor>> findAll();

    /// Leaves the card alone until it is read.
    explicit NvmlSensor(std::string pci);
    ~NvmlSensor() override;

    const std::string& pci() const { return m_pci; }

    /// These are known once the card has been opened.
    const std::optional<std::string>& name() const { return m_name; }
    std::optional<bool> drivesDisplay() const;

    bool open();
    Reading read(Instant now) override;
    void release() override;
    void hurry() override { m_isHurried = true; }

private:
    void readSlowly();
    void readProcessLoads(Instant now);
    std::optional<Reset> pollReset() const;

    std::string m_pci;
    std::optional<std::string> m_name;
    void* m_device = nullptr;
    void* m_events = nullptr;
    Instant m_openDue;

    Reading m_reading;
    Instant m_loadDue;
    Instant m_slowDue;
    bool m_isHurried = false;
    std::map<int, std::optional<std::uint64_t>> m_memories;              // by pid
    std::optional<std::map<int, std::map<std::string, double>>> m_loads; // by pid and engine, if the card counts them
    unsigned long long m_lastLoadStamp = 0;
    Instant m_loadsSeen;
};

/// For the error codes that mean that the card hung or was reset. The rest are one program's own faults.
std::optional<std::string_view> meaningOfXid(std::uint64_t xid);

} // namespace leash
