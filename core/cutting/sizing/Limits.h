#pragma once

#include "core/base/DeviceInfo.h"
#include "core/base/Protection.h"
#include "core/cutting/sizing/FuelSizer.h"
#include "core/cutting/sizing/RangeSizer.h"
#include "core/cutting/sizing/WayChooser.h"
#include "core/kernel/model/Analysis.h"

/// What can be said of a launch's dispatches before any has been measured.
namespace leash {

/// The most memory that saved state may take: 2 GiB on a GPU and 256 MiB elsewhere, or a sixteenth of the device's
/// if that is less.
std::uint64_t stateLimit(const DeviceInfo& device);

/// Nothing if the state does not fit: that of one group or, if `allAtOnce`, of all.
std::optional<FuelSizer::Limits> fuelLimits(const DeviceInfo& device, const Geometry& geometry,
                                            std::uint64_t stateBytesPerSlot, Duration slice, bool allAtOnce);

RangeSizer::Limits rangeLimits(const DeviceInfo& device, const Geometry& geometry, const Way::Groups& groups,
                               Duration slice);

/// How long the first dispatch would take at best, where the cut stops short of the loops.
Duration leastFirstDispatch(const DeviceInfo& device, const Geometry& geometry, Interval work, Protection protection);

/// The groups from number `first` on, at most `most` of them, that make a box: part of a row, whole rows, or planes.
struct Box {
    Size3 first{};
    Size3 size{};
};
Box nextBox(const Size3& groups, std::uint64_t first, std::uint64_t most);

} // namespace leash
