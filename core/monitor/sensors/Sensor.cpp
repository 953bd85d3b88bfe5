#include "core/monitor/sensors/Sensor.h"

#include <fmt/format.h>

namespace leash {

std::string_view nameOf(CardState state)
{
    constexpr std::array names{"awake", "resting", "asleep", "gone"};
    return names.at(static_cast<std::size_t>(state));
}

std::string Reading::remark() const
{
    std::vector<std::string_view> reasons;
    for (const auto reason : throttling.value_or(std::set<Throttling>{}))
        reasons.push_back(nameOf(reason));
    if (!reasons.empty())
        return fmt::format("throttled: {}", fmt::join(reasons, ", "));
    return state == CardState::Awake ? "" : std::string(nameOf(state));
}

std::optional<double> Reading::temperatureC() const
{
    for (const auto* label : {"edge", "pkg"}) {
        if (const auto found = temperaturesC.find(label); found != temperaturesC.end())
            return found->second;
    }
    return temperaturesC.empty() ? std::nullopt : std::optional(temperaturesC.begin()->second);
}

std::map<std::string, double> Reading::allTemperaturesC() const
{
    auto all = temperaturesC;
    if (metrics)
        all.insert(metrics->otherTemperaturesC.begin(), metrics->otherTemperaturesC.end());
    return all;
}

} // namespace leash
