#include "core/base/Time.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <charconv>
#include <fmt/chrono.h>
#include <map>

namespace leash {

Duration parseDuration(std::string_view text)
{
    static const std::map<std::string_view, Duration> units{{"us", 1us}, {"µs", 1us},   {"ms", 1ms}, {"s", 1s},
                                                            {"m", 1min}, {"min", 1min}, {"h", 1h}};
    constexpr std::chrono::hours longest = 24h * 365;

    double count = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), count);
    const auto unit = units.find(trimmed({rest, text.end()}));
    if (error != std::errc{} || unit == units.end())
        throw badInput("'{}' is not a time; give a number and a unit, as in 500us, 2ms, 30s, 10min or 1h", text);
    const double seconds = count * toSeconds(unit->second);
    if (!(seconds >= toSeconds(1us) && seconds <= toSeconds(longest)))
        throw badInput("'{}' is out of range; give a time between 1us and a year", text);
    return scaled(unit->second, count);
}

std::string formatDuration(Duration duration)
{
    using namespace std::chrono;
    if (duration < 999500ns)
        return fmt::format("{} µs", round<microseconds>(duration).count());
    if (duration < 999500us)
        return fmt::format("{:.{}f} ms", toMilliseconds(duration), duration < 10ms ? 1 : 0);
    if (duration < 59500ms)
        return fmt::format("{:.{}f} s", toSeconds(duration), duration < 10s ? 1 : 0);
    const hh_mm_ss parts(round<seconds>(duration));
    if (parts.hours() == 0h)
        return fmt::format("{} min {} s", parts.minutes().count(), parts.seconds().count());
    return fmt::format("{} h {} min", parts.hours().count(), parts.minutes().count());
}

std::string formatUtc(std::chrono::system_clock::time_point time)
{
    return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)),
                       time.time_since_epoch() % 1s / 1ms);
}

std::string formatAsOption(Duration duration)
{
    for (const auto& [unit, name] :
         {std::pair<Duration, const char*>{1h, "h"}, {1min, "min"}, {1s, "s"}, {1ms, "ms"}}) {
        if (duration % unit == 0ns)
            return fmt::format("{}{}", duration / unit, name);
    }
    return fmt::format("{}us", std::chrono::duration<double, std::micro>(duration).count());
}

std::string formatTimeLeft(Duration duration)
{
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(duration);
    return seconds < 1min ? fmt::format("{} s", seconds.count()) : formatDuration(seconds);
}

} // namespace leash
