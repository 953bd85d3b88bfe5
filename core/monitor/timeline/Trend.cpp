#include "core/monitor/timeline/Trend.h"

#include <algorithm>
#include <utility>

namespace leash {
namespace {

constexpr int stepsInReach = 240;
constexpr Duration longestJoinInTrend = 3s;

void append(auto& steps, const Trend::Step& next, Duration length)
{
    const auto numberOfStep = [&](const Trend::Step& step) { return step.span.start.time_since_epoch() / length; };
    if (steps.empty() || numberOfStep(next) > numberOfStep(steps.back()))
        steps.push_back(next);
    else
        steps.back().add(next);
}

} // namespace

void Trend::Step::add(const Step& later)
{
    span.end = later.span.end;
    least = std::min(least, later.least);
    most = std::max(most, later.most);
    sum += later.sum;
    count += later.count;
}

void Trend::add(Instant time, std::optional<double> value)
{
    const bool wasBroken = std::exchange(m_isBroken, !value);
    if (!value)
        return;
    const bool followsGap = wasBroken || time - m_levels.back().back().span.end > longestJoinInTrend;
    for (std::size_t level = 0; level < reaches.size(); ++level) {
        auto& kept = m_levels.at(level);
        append(kept, {{time, time}, *value, *value, *value, 1, followsGap}, reaches.at(level) / stepsInReach);
        while (kept.front().span.end < time - reaches.at(level))
            kept.pop_front();
    }
}

std::vector<Trend::Step> Trend::steps(Span view, int count) const
{
    const auto level = std::lower_bound(reaches.begin(), reaches.end() - 1, view.length()) - reaches.begin();
    const auto length = reaches.at(level) / stepsInReach * ((stepsInReach - 1) / std::max(count, 1) + 1);
    std::vector<Step> merged;
    for (const auto& step : m_levels.at(level)) {
        if (step.span.end >= view.start && step.span.start <= view.end)
            append(merged, step, length);
    }
    return merged;
}

std::optional<double> Trend::at(Instant time) const
{
    if (isEmpty())
        return std::nullopt;
    const auto age = m_levels.back().back().span.end - time;
    const auto& kept = m_levels.at(std::lower_bound(reaches.begin(), reaches.end() - 1, age) - reaches.begin());
    const auto next = std::ranges::lower_bound(kept, time, {}, [](const Step& step) { return step.span.end; });
    if (next == kept.end())
        return -age < longestJoinInTrend && !m_isBroken ? std::optional(kept.back().mean()) : std::nullopt;
    const bool isJoined = !next->followsGap && next->span.start - time <= longestJoinInTrend;
    return next->span.start <= time || isJoined ? std::optional(next->mean()) : std::nullopt;
}

} // namespace leash
