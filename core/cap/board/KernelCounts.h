#pragma once

#include "core/base/Api.h"
#include "core/base/Time.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace leash {

/// How often each of a wrapped program's kernels has run, by its name. It is in shared memory, so that the counts
/// outlast a process that crashes. All zeroes stand for an empty table.
class KernelCounts {
public:
    struct Counts {
        std::atomic<std::uint64_t> uncutLaunches;
        std::atomic<std::uint64_t> cutLaunches;
        std::atomic<std::uint64_t> parts;  // that those were cut into
        std::atomic<std::uint64_t> shared; // of its dispatches, those that another kernel has counted too
        std::atomic<std::uint64_t> trustedLaunches;
        std::atomic<std::int64_t> nanoseconds;  // on the device
        std::atomic<std::uint64_t> runningTwin; // its number, while one of the kernel's twins is on the device
        std::atomic<bool> wasWarnedOf;

        void addTime(Duration time) { nanoseconds.fetch_add(time.count(), std::memory_order_relaxed); }

        std::uint64_t launches() const { return uncutLaunches + cutLaunches; }
        std::uint64_t dispatches() const { return uncutLaunches + parts; }
    };

    static constexpr std::size_t capacity = 4096;

    /// Kernels for which there is no room all get others().
    Counts& of(std::string_view kernel, Api api = Api::OpenCl);
    const Counts& others() const { return m_others; }

    void clear();

private:
    struct Entry {
        std::atomic<std::uint64_t> nameHash;
        Counts counts;
    };

    std::array<Entry, capacity> m_entries;
    Counts m_others;
};

} // namespace leash
