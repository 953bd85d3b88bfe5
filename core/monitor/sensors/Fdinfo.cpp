#include "core/monitor/sensors/Fdinfo.h"

#include "core/base/Text.h"

#include <algorithm>

namespace leash {
namespace {

/// "44564 KiB", "107322799 ns", or a bare number.
std::optional<std::uint64_t> amountOf(std::string_view value)
{
    const auto number = parseNumber<std::uint64_t>(value.substr(0, value.find(' ')));
    const int shift = value.ends_with("KiB") ? 10 : value.ends_with("MiB") ? 20 : value.ends_with("GiB") ? 30 : 0;
    return number ? std::optional(*number << shift) : std::nullopt;
}

std::optional<std::uint64_t> memoryOf(const std::map<std::string_view, std::uint64_t>& regions)
{
    std::optional<std::uint64_t> own;
    std::optional<std::uint64_t> shared;
    for (const auto& [region, bytes] : regions) {
        auto& sum = region.starts_with("vram") || region.starts_with("local") ? own : shared;
        sum = sum.value_or(0) + bytes;
    }
    return own ? own : shared;
}

} // namespace

std::optional<Fdinfo> Fdinfo::parse(std::string_view text)
{
    Fdinfo info;
    std::optional<std::uint64_t> client;
    std::map<std::string_view, std::uint64_t> regions;
    for (const auto line : split(text, '\n')) {
        const auto colon = line.find(':');
        if (!line.starts_with("drm-") || colon == std::string_view::npos)
            continue;
        auto key = line.substr(0, colon);
        const auto value = trimmed(line.substr(colon + 1));
        const auto consume = [&](std::string_view prefix) {
            const bool matches = key.starts_with(prefix);
            key.remove_prefix(matches ? prefix.size() : 0);
            return matches;
        };
        const auto engine = [&]() -> Engine& { return info.engines[std::string(key)]; };

        const auto amount = amountOf(value);
        if (key == "drm-pdev")
            info.pci = value;
        else if (!amount)
            continue;
        else if (key == "drm-client-id")
            client = amount;
        else if (consume("drm-engine-capacity-"))
            engine().capacity = std::max<std::uint64_t>(*amount, 1);
        else if (consume("drm-engine-"))
            engine().nanoseconds = amount;
        else if (consume("drm-cycles-"))
            engine().cycles = *amount;
        else if (consume("drm-total-cycles-"))
            engine().totalCycles = *amount;
        else if (consume("drm-resident-") || consume("drm-memory-")) // amdgpu has both names for the same bytes
            regions[key] = *amount;
    }
    if (!client || info.pci.empty())
        return std::nullopt;
    info.client = *client;
    info.memoryBytes = memoryOf(regions);
    if (const auto gtt = regions.find("gtt"); gtt != regions.end())
        info.gttBytes = gtt->second;
    return info;
}

std::map<std::string, double> Fdinfo::percentsSince(const Fdinfo& before, Duration elapsed)
{
    std::map<std::string, double> percents;
    for (auto& [name, engine] : engines) {
        // amdgpu leaves an engine out until it has been used.
        const auto known = before.engines.find(name);
        const auto was = known == before.engines.end() ? Engine{} : known->second;
        engine.cycles = std::max(engine.cycles, was.cycles);
        engine.nanoseconds = std::max(engine.nanoseconds, was.nanoseconds);

        const auto busy =
            engine.nanoseconds ? *engine.nanoseconds - was.nanoseconds.value_or(0) : engine.cycles - was.cycles;
        const double all = engine.nanoseconds
            ? static_cast<double>(elapsed.count())
            : static_cast<double>(engine.totalCycles - std::min(was.totalCycles, engine.totalCycles));
        // Jobs that overlap are each counted in full.
        if (all > 0)
            percents[name] =
                std::min(100 * static_cast<double>(busy) / all / static_cast<double>(engine.capacity), 100.0);
    }
    return percents;
}

bool runsShaders(std::string_view engine)
{
    return engine == "gfx" || engine == "compute" || engine == "render" || engine == "rcs" || engine == "ccs";
}

} // namespace leash
