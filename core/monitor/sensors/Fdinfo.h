#pragma once

#include "core/base/Time.h"

#include <cstdint>
#include <map>
#include <optional>

namespace leash {

/// What /proc/PID/fdinfo says of one open DRM file.
struct Fdinfo {
    struct Engine {
        std::optional<std::uint64_t> nanoseconds;
        std::uint64_t cycles = 0;
        std::uint64_t totalCycles = 0;
        std::uint64_t capacity = 1;
    };

    std::string pci;
    std::uint64_t client = 0;
    std::optional<std::uint64_t> memoryBytes; // in the card's own memory, or all of it if the card has none
    std::optional<std::uint64_t> gttBytes;
    std::map<std::string, Engine, std::less<>> engines;

    /// Nothing for any other kind of file.
    static std::optional<Fdinfo> parse(std::string_view text);

    /// How busy each engine has been since `before`. A counter that has dropped is held at its earlier value.
    std::map<std::string, double> percentsSince(const Fdinfo& before, Duration elapsed);
};

/// As opposed to one that copies, encodes or decodes, which our dispatches do not hold up.
bool runsShaders(std::string_view engine);

} // namespace leash
