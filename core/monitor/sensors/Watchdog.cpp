#include "core/monitor/sensors/Watchdog.h"

#include <fmt/format.h>

#include <algorithm>

namespace leash {
namespace {

/// In milliseconds; zero or less turns one off. A long dispatch also starves the graphics ring into its timeout.
Watchdog ofLimits(double graphics, double compute)
{
    const auto limitOf = [](double limit) { return fromSeconds(std::min(limit / 1000, 1e9)); };
    const auto describeLimit = [&](double limit) { return limit > 0 ? formatDuration(limitOf(limit)) : "off"; };
    const double shortest = graphics > 0 && compute > 0 ? std::min(graphics, compute) : std::max(graphics, compute);
    return {shortest > 0 ? std::optional(limitOf(shortest)) : std::nullopt,
            describeLimit(graphics) == describeLimit(compute)
                ? describeLimit(graphics)
                : fmt::format("{} for graphics, {} for compute", describeLimit(graphics), describeLimit(compute))};
}

Watchdog amdgpuWatchdog(const Roots& roots)
{
    const auto release = textOf(roots.proc / "sys/kernel/osrelease").value_or("") + '.';
    const auto numbers = split(release, '.');
    const auto minor = numbers[1].substr(0, numbers[1].find_first_not_of("0123456789")); // as in 6.13-rc1
    const std::pair kernel{parseNumber<int>(numbers[0]).value_or(0), parseNumber<int>(minor).value_or(0)};
    const bool isOld = kernel <= std::pair{6, 12};
    double graphics = kernel >= std::pair{6, 19} ? 2000 : 10'000;
    double compute = isOld ? 60'000 : graphics;

    // "gfx,compute,sdma,video", or one value, which on old kernels spares compute. Zero stands for the default.
    const auto setting = textOf(roots.sys / "module/amdgpu/parameters/lockup_timeout").value_or("");
    const auto values = split(setting, ',');
    const auto adopt = [](double& limit, std::string_view value) {
        if (const int given = parseNumber<int>(trimmed(value)).value_or(0); given != 0)
            limit = given;
    };
    adopt(graphics, values[0]);
    adopt(compute, values.size() > 1 ? values[1] : isOld ? "" : values[0]);
    return ofLimits(graphics, compute);
}

Watchdog intelWatchdog(const fs::path& ofGraphics, const fs::path& ofCompute)
{
    const auto graphics = numberOf(ofGraphics);
    return graphics ? ofLimits(*graphics, numberOf(ofCompute).value_or(*graphics)) : Watchdog{};
}

} // namespace

Watchdog watchdogOf(const SysfsCard& card, const Roots& roots)
{
    if (card.driver == "amdgpu")
        return amdgpuWatchdog(roots);
    if (card.driver == "i915")
        return intelWatchdog(card.drm / "engine/rcs0/preempt_timeout_ms", card.drm / "engine/ccs0/preempt_timeout_ms");
    const auto engines = card.device / "tile0/gt0/engines";
    return intelWatchdog(engines / "rcs/job_timeout_ms", engines / "ccs/job_timeout_ms");
}

Watchdog nvidiaWatchdog(std::optional<bool> drivesDisplay)
{
    if (!drivesDisplay)
        return {.text = "a few seconds if it drives a display"};
    return {.text = *drivesDisplay ? "a few seconds" : "off, as it drives no display"};
}

} // namespace leash
