#pragma once

#include "core/base/DeviceInfo.h"
#include "core/cutting/sizing/RangeSizer.h"

#include <mutex>

namespace leash::layer::vulkan {

/// Sizes the parts of one dispatch that may outlast a slice. Threads may share it.
class LongDispatch {
public:
    struct Part {
        std::uint64_t groups = 0;
        std::uint64_t planned = 0;
        std::optional<Duration> estimate;
    };

    LongDispatch(const DeviceInfo& device, std::uint64_t groupSize, std::uint64_t groups,
                 std::optional<Duration> estimate, Duration slice);

    Part next(std::uint64_t mostGroups, Duration slice);

    /// Returns how long all of the dispatch would take, going by its parts so far.
    Duration learn(std::uint64_t planned, std::uint64_t groups, Duration took);

private:
    std::mutex m_mutex;
    std::uint64_t m_groups;
    RangeSizer m_sizer;
    std::uint64_t m_groupsSent = 0;
    std::uint64_t m_groupsTimed = 0;
    Duration m_time{};
};

} // namespace leash::layer::vulkan
