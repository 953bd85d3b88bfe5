#pragma once

#include "core/base/Json.h"

namespace leash {

/// What a device made of a loop whose right answer is known.
struct SelfTest {
    static constexpr std::uint32_t iterations = 200'000; // some drivers silently stop at 65,535

    std::uint32_t counted = 0;
    bool isResultRight = false;
    bool areTimesPlausible = false;
    Duration profiled{};
    Duration onHostClock{};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SelfTest, counted, isResultRight, areTimesPlausible, profiled, onHostClock)

/// Loads the drivers. It keeps one work-item busy for a few milliseconds in all.
SelfTest runSelfTest(const std::string& device);

/// How long the frames of a stand-in for a desktop took.
struct Frames {
    std::size_t count = 0;
    Duration median{};
    Duration p99{};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frames, count, median, p99)

/// Loads the drivers. Each frame is a few launches that fill the device for some milliseconds in all.
Frames runFrames(const std::string& device, Duration length, Duration period);

} // namespace leash
