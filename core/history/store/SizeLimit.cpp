#include "core/history/store/SizeLimit.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"
#include "core/base/Json.h"
#include "core/base/Text.h"

namespace leash::history {
namespace {

fs::path settingsPath()
{
    return folders::config() / "history.json";
}

} // namespace

SizeLimit SizeLimit::parse(std::string_view text)
{
    static const std::map<std::string, double> units{
        {"b", 1},      {"k", 0x1p10},   {"kib", 0x1p10}, {"kb", 1e3},   {"m", 0x1p20},   {"mib", 0x1p20}, {"mb", 1e6},
        {"g", 0x1p30}, {"gib", 0x1p30}, {"gb", 1e9},     {"t", 0x1p40}, {"tib", 0x1p40}, {"tb", 1e12}};
    double count = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), count);
    const auto unit = units.find(lowercase(trimmed({rest, text.end()})));
    if (error != std::errc{} || unit == units.end())
        throw badInput("'{}' is not a size; give a number and a unit, as in 64M or 2G", text);
    const double size = count * unit->second;
    if (!(size >= least && size <= most))
        throw badInput("'{}' is out of range; give a size between 1M and 1T", text);
    return {static_cast<std::uint64_t>(size)};
}

SizeLimit SizeLimit::load()
{
    auto settings = Json::parse(tryReadFile(settingsPath()).value_or(""), nullptr, false);
    if (!settings.is_object() || !settings["limit_bytes"].is_number_unsigned())
        return {};
    return {std::clamp(settings["limit_bytes"].get<std::uint64_t>(), least, most)};
}

void SizeLimit::store() const
{
    replaceFile(settingsPath(), dump({{"limit_bytes", bytes}}, 2) + '\n');
}

} // namespace leash::history
