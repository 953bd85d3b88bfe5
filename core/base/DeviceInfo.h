#pragma once

#include "core/base/Api.h"
#include "core/base/Size3.h"

namespace leash {

enum class DeviceType { Gpu, Cpu, Other };

/// A device, described so that programs without a driver can reason about it. Only OpenCL tells all of this.
struct DeviceInfo {
    std::size_t index = 0;
    std::string name;
    std::string platform;
    std::string driverVersion;
    DeviceType type = DeviceType::Other;
    std::optional<std::string> pci; // "0000:0c:00.0"
    std::uint32_t vendorId = 0;
    std::uint64_t computeUnits = 1;
    std::uint64_t clockMhz = 0;
    std::uint64_t memoryBytes = 0;
    std::uint64_t largestBuffer = 0;
    std::uint64_t localBytes = 0;
    std::uint64_t largestGroup = 1;
    Size3 largestGroupSides{1, 1, 1};
    unsigned addressBits = 64;
    bool hasDoubles = false;
    std::string extensions;
    Apis apis{Api::OpenCl}; // that offer it

    /// Names the hardware, and so its cap: one card can appear under two platforms.
    std::string key() const;

    /// Differs between devices that may build a source differently. A driver can gain extensions under one version.
    std::string compilerIdentity() const;

    /// Billions of scalar operations a second, from the device's description. It is good to a factor of a few.
    double speed() const;

    bool runsJobFiles() const { return apis.contains(Api::OpenCl); }
    bool isAmd() const { return vendorId == 0x1002; }
    bool isNvidia() const { return vendorId == 0x10de; }
    Duration defaultSlice() const { return type == DeviceType::Cpu ? 10ms : 2ms; }
};

void to_json(Json& json, const DeviceInfo& device);
void from_json(const Json& json, DeviceInfo& device);

/// By index or by part of a name; by default the first GPU that runs job files, else the first device.
const DeviceInfo& chooseDevice(const std::vector<DeviceInfo>& devices, const std::optional<std::string>& wanted);

/// OpenCL's devices, and then those that only other APIs offer. It asks helpers, since even listing devices can hang
/// or crash a driver.
std::vector<DeviceInfo> listDevices();

} // namespace leash
