#include "core/board/CapSettings.h"

#include "core/base/Error.h"
#include "core/base/Json.h"

namespace leash {
namespace {

struct StoredCaps {
    int version = 1;
    double all = Cap::initial().percent();
    std::map<std::string, double> devices;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredCaps, version, all, devices)

StoredCaps load(const fs::path& file)
{
    const auto text = tryReadFile(file);
    try {
        return text ? Json::parse(*text).get<StoredCaps>() : StoredCaps{};
    } catch (const Json::exception&) {
        throw badInput("{} is damaged; `gpuleash cap 90` writes it afresh", file.string());
    }
}

} // namespace

CapSettings::CapSettings(fs::path file)
    : m_file(std::move(file))
{
}

Cap CapSettings::capOf(const std::string& deviceKey) const
{
    const auto caps = load(m_file);
    const auto own = caps.devices.find(deviceKey);
    return Cap::nearest(own == caps.devices.end() ? caps.all : own->second);
}

void CapSettings::store(const std::optional<std::string>& deviceKey, Cap cap) const
{
    const auto guard = lockFile(m_file.string() + ".lock");
    auto caps = deviceKey ? load(m_file) : StoredCaps{};
    (deviceKey ? caps.devices[*deviceKey] : caps.all) = cap.percent();
    replaceFile(m_file, dump(caps, 2) + '\n');
}

} // namespace leash
