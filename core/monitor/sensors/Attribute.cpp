#include "core/monitor/sensors/Attribute.h"

#include <algorithm>
#include <cmath>
#include <dirent.h>

namespace leash {

std::optional<std::string> textOf(const fs::path& file)
{
    const auto contents = tryReadFile(file).value_or("");
    return trimmed(contents).empty() ? std::nullopt : std::optional<std::string>(trimmed(contents));
}

std::optional<double> numberOf(const fs::path& file, double divisor)
{
    const auto number = parseNumber<double>(textOf(file).value_or(""));
    return number && std::isfinite(*number) ? std::optional(*number / divisor) : std::nullopt;
}

std::optional<std::uint64_t> countOf(const fs::path& file)
{
    return parseNumber<std::uint64_t>(textOf(file).value_or(""));
}

std::optional<double> unlessStandIn(std::optional<double> reading)
{
    // All ones in 16 or 32 bits, which a driver may have scaled from any unit. No sensor truly reads above 16 bits.
    if (reading > 0xFFFF)
        return std::nullopt;
    for (const double ones : {0xFFFFU, 0xFFFFFFFFU}) {
        for (const double unit : {1.0, 1e2, 1e3, 1e6}) {
            if (reading == ones / unit)
                return std::nullopt;
        }
    }
    return reading;
}

std::vector<std::string> namesIn(const fs::path& folder, std::string_view prefix)
{
    // Unlike a directory_iterator, this does not throw when the folder vanishes half way.
    std::vector<std::string> names;
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
    while (const auto* entry = listing ? readdir(listing.get()) : nullptr) {
        if (const std::string_view name = entry->d_name; name.starts_with(prefix) && !name.starts_with('.'))
            names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
}

std::optional<std::string_view> fieldOf(std::string_view text, std::string_view key)
{
    for (const auto line : split(text, '\n')) {
        if (line.starts_with(key))
            return trimmed(line.substr(key.size()));
    }
    return std::nullopt;
}

} // namespace leash
