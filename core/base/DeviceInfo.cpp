#include "core/base/DeviceInfo.h"

#include "core/base/DriverHabits.h"
#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/base/Process.h"
#include "core/base/Text.h"

#include <algorithm>
#include <future>

namespace leash {

NLOHMANN_JSON_SERIALIZE_ENUM(DeviceType,
                             {{DeviceType::Other, "other"}, {DeviceType::Gpu, "gpu"}, {DeviceType::Cpu, "cpu"}})

namespace {

template <class Device, class Visit>
void forEachField(Device& device, const Visit& visit)
{
    visit("index", device.index);
    visit("name", device.name);
    visit("platform", device.platform);
    visit("driver_version", device.driverVersion);
    visit("type", device.type);
    visit("pci", device.pci);
    visit("vendor_id", device.vendorId);
    visit("compute_units", device.computeUnits);
    visit("clock_mhz", device.clockMhz);
    visit("memory_bytes", device.memoryBytes);
    visit("largest_buffer_bytes", device.largestBuffer);
    visit("local_bytes", device.localBytes);
    visit("largest_group", device.largestGroup);
    visit("largest_group_sides", device.largestGroupSides);
    visit("address_bits", device.addressBits);
    visit("has_doubles", device.hasDoubles);
    visit("extensions", device.extensions);
    visit("apis", device.apis);
}

double lanesOf(const DeviceInfo& device)
{
    if (device.type == DeviceType::Cpu)
        return 1;
    return device.isNvidia() ? 128 : device.isAmd() ? 64 : 8;
}

constexpr Duration listingPatience = 20s;

std::vector<DeviceInfo> listOpenClDevices()
{
    const auto result =
        capture({.program = folders::helper("gpuleash-worker"), .arguments = {"devices"}}, "", listingPatience);
    if (!result.ending)
        throw Error(ExitStatus::RunFailed, "an OpenCL driver did not list its devices within {}",
                    formatDuration(listingPatience));
    if (!result.ending->succeeded())
        throw Error(ExitStatus::RunFailed, "OpenCL devices could not be listed ({}) {}", result.ending->describe(),
                    trimmed(result.errors));
    return Json::parse(result.output).get<std::vector<DeviceInfo>>();
}

/// Most machines lack some of these APIs, so a failure only means that there are none.
std::vector<DeviceInfo> listDevicesOf(Api api)
{
    const auto result =
        capture({.program = folders::helper("gpuleash-probe"), .arguments = {wordOf(api)}}, "", listingPatience);
    return Json::parse(result.ending && result.ending->succeeded() ? result.output : "[]")
        .get<std::vector<DeviceInfo>>();
}

const DeviceInfo& defaultOf(const std::vector<DeviceInfo>& devices)
{
    const auto& best = *std::ranges::max_element(devices, {}, [](const DeviceInfo& device) {
        return std::tuple(!DriverHabits::of(device).isObsolete, device.runsJobFiles(), device.type == DeviceType::Gpu);
    });
    if (DriverHabits::of(best).isObsolete) {
        throw Error(ExitStatus::RunFailed,
                    "the only OpenCL driver here is Mesa's old Clover, which cannot build most kernels; `gpuleash "
                    "doctor` says what to install, and --device {} tries it all the same",
                    best.index);
    }
    return best;
}

} // namespace

std::string DeviceInfo::key() const
{
    return type == DeviceType::Cpu ? "cpu" : pci.value_or(name);
}

std::string DeviceInfo::compilerIdentity() const
{
    return fmt::format("{}\n{}\n{}\n{}", platform, name, driverVersion, extensions);
}

double DeviceInfo::speed() const
{
    const double gigahertz = clockMhz >= 100 ? static_cast<double>(clockMhz) / 1000 : 1;
    return static_cast<double>(computeUnits) * lanesOf(*this) * gigahertz;
}

void to_json(Json& json, const DeviceInfo& device)
{
    forEachField(device, [&](const char* key, const auto& field) { json[key] = field; });
}

void from_json(const Json& json, DeviceInfo& device)
{
    forEachField(device, [&](const char* key, auto& field) { json.at(key).get_to(field); });
}

const DeviceInfo& chooseDevice(const std::vector<DeviceInfo>& devices, const std::optional<std::string>& wanted)
{
    if (devices.empty())
        throw Error(ExitStatus::RunFailed,
                    "there is no OpenCL device; install your GPU's OpenCL driver, or PoCL to use the CPU");

    if (!wanted)
        return defaultOf(devices);

    const auto index = parseNumber<std::size_t>(*wanted);
    if (index && *index < devices.size())
        return devices[*index];
    // A small number that is not an index is a mistake, but "7800" is part of a name.
    const auto matches = [&](const DeviceInfo& device) {
        return index.value_or(100) >= 100
            && (lowercase(device.name).find(lowercase(*wanted)) != std::string::npos || device.key() == *wanted);
    };
    const auto& best = *std::ranges::max_element(devices, {}, [&](const DeviceInfo& device) {
        return std::pair(matches(device), !DriverHabits::of(device).isObsolete);
    });
    if (matches(best))
        return best;

    std::vector<std::string> choices;
    choices.reserve(devices.size());
    for (const auto& device : devices)
        choices.push_back(fmt::format("{} ({})", device.index, device.name));
    throw badInput("no device matches '{}'; choose among {}", *wanted, fmt::join(choices, ", "));
}

std::vector<DeviceInfo> listDevices()
{
    std::vector<std::future<std::vector<DeviceInfo>>> others;
    for (const auto api : {Api::Vulkan, Api::Cuda, Api::Hip})
        others.push_back(std::async(std::launch::async, listDevicesOf, api));

    auto devices = listOpenClDevices();
    for (auto& listing : others) {
        for (auto& offered : listing.get()) {
            if (std::ranges::count(devices, offered.key(), &DeviceInfo::key) == 0) {
                offered.index = devices.size();
                devices.push_back(offered);
            }
            for (auto& device : devices) {
                if (device.key() == offered.key())
                    device.apis.insert(offered.apis.begin(), offered.apis.end());
            }
        }
    }
    return devices;
}

} // namespace leash
