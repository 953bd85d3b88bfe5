#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace leash::history {

/// The most that the history's file may hold, and what follows from that for one job.
struct SizeLimit {
    static constexpr std::uint64_t least = 1'000'000;
    static constexpr std::uint64_t most = 1ULL << 40;

    std::uint64_t bytes = 256 << 20;

    /// Reads "500M", "64 MiB" or "2GB".
    static SizeLimit parse(std::string_view text);

    /// As the user set it. A setting that cannot be read counts as none.
    static SizeLimit load();
    void store() const;

    // Together these leave room, so that the job that is being recorded always fits. A row is under 128 bytes.
    std::size_t dispatches() const { return std::min<std::uint64_t>(bytes / 2 / 128, 50'000); }
    std::size_t samples() const { return std::min<std::uint64_t>(bytes / 16 / 128, 8192); }
    std::size_t sourceBytes() const { return std::min<std::uint64_t>(bytes / 8, 4 << 20); }
};

} // namespace leash::history
