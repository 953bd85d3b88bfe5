#pragma once

#include "core/telemetry/Sensor.h"

#include <memory>
#include <vector>

namespace leash {

/// An NVIDIA card through NVML, which comes with the driver and is loaded if it is there.
class NvmlCard : public Sensor {
public:
    static std::vector<NvmlCard> findAll();

    const std::string& name() const { return m_name; }
    const std::string& pci() const { return m_pci; }
    Reading read() override;

private:
    class Library;

    std::shared_ptr<Library> m_library;
    void* m_device = nullptr;
    std::string m_name;
    std::string m_pci;
};

} // namespace leash
