#include "core/kernel/findings/LaunchSize.h"

#include "core/base/DriverHabits.h"
#include "core/kernel/model/LocalSize.h"

#include <fmt/format.h>

namespace leash {

std::optional<std::string> faultOfLocalSize(const Geometry& geometry, const Signature& kernel, const DeviceInfo& device)
{
    const auto shown = [&](const Size3& size) {
        return fmt::format("{}", fmt::join(size.begin(), size.begin() + geometry.dimensions, " × "));
    };
    if (kernel.requiredLocal && (geometry.local != *kernel.requiredLocal || volumeOf(geometry.groups()) == 0)) {
        return fmt::format("{} requires the local size {}; use that, with a range that it divides", kernel.name,
                           fmt::join(*kernel.requiredLocal, " × "));
    }

    const auto largestGroup = kernel.requiredLocal && DriverHabits::of(device).understatesLargestGroup
        ? std::max(device.largestGroup, device.largestGroupSides[0])
        : device.largestGroup;
    const auto working = shown(chooseLocal(geometry.global, device, device.largestGroup));
    for (std::size_t d = 0; d < geometry.dimensions; ++d) {
        const auto size = geometry.local.at(d);
        const auto range = geometry.global.at(d);
        if (const auto limit = std::min(device.largestGroupSides.at(d), largestGroup); size > limit)
            return fmt::format("a local size of {} is too large; {} allows {}, and {} would work", size, device.name,
                               limit, working);
        if (range % size == 0)
            continue;
        const auto smaller =
            kernel.requiredLocal ? "" : fmt::format("a local size of {}, or ", largestDivisor(range, size));
        return fmt::format("the local size {} does not divide the global size {}; use {}a global size of {}", size,
                           range, smaller, (range / size + 1) * size);
    }
    if (geometry.groupSize() > largestGroup)
        return fmt::format("groups of {} work-items are too large; {} allows {}, and {} would work",
                           geometry.groupSize(), device.name, largestGroup, working);
    return std::nullopt;
}

} // namespace leash
