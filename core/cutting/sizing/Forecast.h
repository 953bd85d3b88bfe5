#pragma once

#include "core/base/DeviceInfo.h"
#include "core/base/Time.h"
#include "core/kernel/model/Analysis.h"
#include "core/kernel/model/Launch.h"

namespace leash {

/// A cautious guess at how long a launch takes if every loop runs to its bound, from its sizes and arguments alone.
struct Forecast {
    /// Stands for the worst case of a launch that nothing is known to bound.
    static constexpr Duration unbounded = 1h;

    using Seconds = std::chrono::duration<double>;

    struct Bound {
        Seconds alone{};    // for one group, however idle the device is
        Seconds perGroup{}; // on a full device
        Seconds tail{};     // that is lost at the end of each range, while the device empties
    };

    std::uint64_t groups = 1;
    std::uint64_t wave = 1; // the groups that the device runs at once
    std::optional<Bound> bound;

    static Forecast of(const Launch& launch, const Analysis& analysis, const DeviceInfo& device);

    Duration worstCase() const { return worstCaseOf(groups); }
    Duration worstCaseOf(std::uint64_t someGroups) const;

    /// A group shares its compute unit with others, so this is how long one can last.
    Duration worstCaseOfWave() const { return worstCaseOf(std::min(groups, wave)); }

    /// One wave's part of a time that is for the whole launch.
    Duration perWave(Duration time) const;

    /// How many groups fit into `time`, or into the time of one if that is more. Only for a launch with a bound.
    std::uint64_t groupsWithin(Duration time) const;
};

/// How many groups of this size a device runs at once, at most.
std::uint64_t waveOf(const DeviceInfo& device, std::uint64_t groupSize);

} // namespace leash
