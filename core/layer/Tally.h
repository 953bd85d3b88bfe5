#pragma once

#include "core/queue/Report.h"

#include <atomic>
#include <mutex>

namespace leash::layer {

/// Counts one device's launches for the job's report. What is new is told at once, in case the program dies; counts
/// follow now and then.
class Tally {
public:
    /// Of all the kernels of one name.
    struct Counts {
        std::atomic<std::uint64_t> launches;
        std::atomic<std::uint64_t> dispatches;
    };

    /// Notes that a kernel runs with this protection. Returns whether that is news.
    bool declare(const KernelReport& kernel);
    Counts& countsOf(const std::string& kernel);

    void publish(bool usedHostClock);

private:
    struct Entry {
        Counts counts{};
        std::vector<KernelReport> declared;
    };

    std::mutex m_mutex;
    std::map<std::string, Entry> m_entries;
};

} // namespace leash::layer
