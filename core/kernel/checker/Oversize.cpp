#include "core/kernel/checker/Oversize.h"

#include "core/base/Text.h"

#include <cmath>

namespace leash::checker {
namespace {

using Hours = std::chrono::duration<double, std::ratio<3600>>;

/// The box from the origin that holds the work-items which do more than repeat what the others do anyway.
Size3 usefulPartOf(const std::vector<Walk>& walks)
{
    llvm::DenseSet<const Expr*> doneAnyway;
    for (const auto& walk : walks) {
        for (const auto& access : walk.hasOwnWork ? ArrayRef(walk.accesses) : ArrayRef<Access>())
            doneAnyway.insert(access.site);
    }
    Size3 used{};
    for (const auto& walk : walks) {
        const bool isIdle = walk.isTurnedAway && !walk.hasOwnWork
            && llvm::all_of(walk.accesses,
                            [&](const Access& one) { return !one.writes() || doneAnyway.contains(one.site); });
        for (std::size_t d = 0; d < used.size() && !isIdle; ++d)
            used.at(d) = std::max(used.at(d), walk.item.position.at(d) + 1);
    }
    return used;
}

/// The typical work-item's operations at the device's nominal speed, on as much of it as the launch can fill.
Hours timeOf(const Evidence& evidence, const DeviceInfo& device)
{
    const bool hasSample = llvm::any_of(evidence.walks, [](const Walk& walk) { return walk.isRandom; });
    double operations = 0;
    double longest = 0;
    double count = 0;
    for (const auto& walk : evidence.walks) {
        longest = std::max(longest, walk.operations);
        operations += walk.isRandom || !hasSample ? walk.operations : 0;
        count += walk.isRandom || !hasSample;
    }
    const auto& geometry = evidence.geometry;
    const double speed = device.speed() * 1e9;
    const auto units = static_cast<double>(device.computeUnits);
    const double filled = std::min(static_cast<double>(geometry.groupCount()) / units, 1.0);
    const double all = operations / count * static_cast<double>(volumeOf(geometry.global));
    constexpr double fastestWorkItem = 3e9;
    return std::chrono::duration<double>(std::max(all / (speed * filled), longest / fastestWorkItem));
}

/// To two digits, which is already more than is known.
std::string formatRoughly(Hours time)
{
    const double unit = std::pow(10, std::max(std::floor(std::log10(time.count())) - 1, 0.0));
    return formatCount(std::llround(std::min(std::round(time.count() / unit) * unit, 1e18))) + " hours";
}

} // namespace

void findOversize(const Evidence& evidence, const DeviceInfo& device, Findings& findings)
{
    constexpr double vastly = 64;
    constexpr std::uint64_t worthMentioning = 1 << 15;
    const auto& geometry = evidence.geometry;
    const auto items = volumeOf(geometry.global);
    const auto used = usefulPartOf(evidence.walks);
    auto enough = used;
    for (std::size_t d = 0; d < used.size() && !evidence.localIsOurs; ++d)
        enough.at(d) = (used.at(d) + geometry.local.at(d) - 1) / geometry.local.at(d) * geometry.local.at(d);
    const bool isVast = items >= worthMentioning && volumeOf(used) > 0
        && static_cast<double>(volumeOf(enough)) * vastly <= static_cast<double>(items);
    const auto time = timeOf(evidence, device);
    const bool takesHours = time >= Hours(1.5);
    if (!isVast && !takesHours)
        return;

    findings.add({"launch-size", symbolOf(evidence.kernel), false, evidence.kernel->getLocation()}, [&] {
        const auto shown = [&](const Size3& size) {
            return fmt::format("{}", fmt::join(size.begin(), size.begin() + geometry.dimensions, " × "));
        };
        auto text = "the range has " + formatCount(items, "work-item", "work-items");
        if (takesHours)
            text += fmt::format(", which would take {} or more on {}", formatRoughly(time), device.name);
        if (!isVast)
            return text + "; if that is not meant, check the range and the bounds of the loops";
        return fmt::format("{}, and none that was tried beyond the first {} has work of its own; use a global size "
                           "nearer to {}",
                           text, shown(used), shown(enough));
    });
}

} // namespace leash::checker
