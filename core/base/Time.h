#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace leash {

using namespace std::chrono_literals;

/// CLOCK_MONOTONIC, which all processes share, so instants can be compared across the board.
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Duration = std::chrono::nanoseconds;

constexpr double toSeconds(Duration duration)
{
    return std::chrono::duration<double>(duration).count();
}

constexpr double toMilliseconds(Duration duration)
{
    return std::chrono::duration<double, std::milli>(duration).count();
}

constexpr Duration fromSeconds(double seconds)
{
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

constexpr Duration scaled(Duration duration, double factor)
{
    return std::chrono::duration_cast<Duration>(duration * factor);
}

/// Reads "500us", "2ms", "1.5s", "10min" or "1h".
Duration parseDuration(std::string_view text);

/// "480 µs", "2.1 ms", "12 s", "3 min 20 s".
std::string formatDuration(Duration duration);

/// "2026-01-01T12:00:00.000Z".
std::string formatUtc(std::chrono::system_clock::time_point time);

/// As parseDuration reads it back, in the largest unit that keeps it whole: "500us", "2ms", "10min".
std::string formatAsOption(Duration duration);

/// As formatDuration, but in whole seconds, rounded up.
std::string formatTimeLeft(Duration duration);

} // namespace leash
