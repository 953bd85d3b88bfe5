#pragma once

#include "core/telemetry/Sensor.h"

#include <memory>

struct amdgpu_device;

namespace leash {

/// An AMD card through libdrm_amdgpu. Every call wakes the card.
class AmdgpuCard : public Sensor {
public:
    /// Null if the card has no render node that we may open.
    static std::unique_ptr<AmdgpuCard> open(const std::string& pci);

    explicit AmdgpuCard(amdgpu_device* device);

    std::optional<std::string> marketingName() const;
    Reading read() override;

private:
    std::unique_ptr<amdgpu_device, int (*)(amdgpu_device*)> m_device;
};

} // namespace leash
