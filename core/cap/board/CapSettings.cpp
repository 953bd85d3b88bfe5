#include "core/cap/board/CapSettings.h"

#include "core/base/Error.h"
#include "core/base/Lease.h"
#include "core/cap/board/CapJson.h"

namespace leash {
namespace {

constexpr int capsVersion = 1;

struct StoredCaps {
    Cap all = Cap::initial();
    std::map<std::string, Cap> devices;
    CapLimits limits;
    std::map<std::string, CapLimits> deviceLimits;
};

/// Nothing if the file is damaged.
std::optional<StoredCaps> tryLoad(const fs::path& file)
try {
    const auto text = tryReadFile(file);
    if (!text && errno != ENOENT)
        throw systemError(fmt::format("cannot read {}", file.string()), ExitStatus::BadInput);
    if (!text)
        return StoredCaps{};
    const auto json = Json::parse(*text);
    // It may hold a limit that we would neither obey nor write back.
    if (json.at("version").get<double>() > capsVersion)
        throw badInput("{} is from a newer GPU Leash; use that version, or remove the file", file.string());
    StoredCaps caps{json.at("all"), json.at("devices")};
    caps.limits = json.value("limits", caps.limits);
    caps.deviceLimits = json.value("device_limits", caps.deviceLimits);
    return caps;
} catch (const Json::exception&) {
    return std::nullopt;
}

StoredCaps load(const fs::path& file)
{
    if (auto caps = tryLoad(file))
        return std::move(*caps);
    throw badInput("{} is damaged; `gpuleash cap 90` writes it afresh", file.string());
}

void save(const fs::path& file, const StoredCaps& caps)
{
    const Json json{{"version", capsVersion},
                    {"all", caps.all},
                    {"devices", caps.devices},
                    {"limits", caps.limits},
                    {"device_limits", caps.deviceLimits}};
    replaceFile(file, dump(json, 2) + '\n');
}

} // namespace

CapSettings::CapSettings(fs::path file)
    : m_file(std::move(file))
{
}

Cap CapSettings::capOf(const std::string& deviceKey) const
{
    auto caps = load(m_file);
    return caps.devices.try_emplace(deviceKey, caps.all).first->second;
}

void CapSettings::store(const std::optional<std::string>& deviceKey, Cap cap) const
{
    const auto guard = takeLease(m_file.string() + ".lock");
    auto caps = deviceKey ? load(m_file) : tryLoad(m_file).value_or(StoredCaps{});
    if (!deviceKey)
        caps.devices.clear();
    (deviceKey ? caps.devices[*deviceKey] : caps.all) = cap;
    save(m_file, caps);
}

CapLimits CapSettings::limitsOf(const std::string& deviceKey) const
{
    auto caps = load(m_file);
    return caps.deviceLimits.try_emplace(deviceKey, caps.limits).first->second;
}

void CapSettings::changeLimits(const std::optional<std::string>& deviceKey, const LimitsChange& change) const
{
    const auto guard = takeLease(m_file.string() + ".lock");
    auto caps = load(m_file);
    if (deviceKey) {
        change(caps.deviceLimits.try_emplace(*deviceKey, caps.limits).first->second);
    } else {
        change(caps.limits);
        for (auto& [key, limits] : caps.deviceLimits)
            change(limits);
    }
    save(m_file, caps);
}

} // namespace leash
