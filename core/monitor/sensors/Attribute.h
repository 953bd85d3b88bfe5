#pragma once

#include "core/base/Files.h"
#include "core/base/Text.h"

/// The small files of /sys and /proc, any of which can be absent, blank or failing at any moment.
namespace leash {

/// What stands for /sys and /proc.
struct Roots {
    fs::path sys = "/sys";
    fs::path proc = "/proc";

    /// Whether this machine's libdrm, NVML and udev speak of the same cards.
    bool isLive() const { return sys == "/sys"; }
};

std::optional<std::string> textOf(const fs::path& file);

/// Finite, if there is one.
std::optional<double> numberOf(const fs::path& file, double divisor = 1);
std::optional<std::uint64_t> countOf(const fs::path& file);

/// A sensor's reading, unless it is what firmware and drivers give when they have none.
std::optional<double> unlessStandIn(std::optional<double> reading);

/// The names in a folder that begin with `prefix`, in order.
std::vector<std::string> namesIn(const fs::path& folder, std::string_view prefix = {});

/// The rest of the first line that begins with `key`.
std::optional<std::string_view> fieldOf(std::string_view text, std::string_view key);

} // namespace leash
