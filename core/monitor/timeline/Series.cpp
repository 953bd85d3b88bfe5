#include "core/monitor/timeline/Series.h"

#include "core/monitor/timeline/Buckets.h"

#include <cmath>
#include <span>

namespace leash {

void Series::add(Instant time, std::optional<double> value, Duration longestJoin)
{
    if (!m_points.empty()) {
        const auto last = m_points.back();
        if (time < last.time)
            return;
        if (!std::isnan(last.value) && (!value || time - last.time > longestJoin))
            m_points.push_back({last.time, NAN});
    }
    if (!value)
        return;
    // A level stretch needs only its ends.
    if (m_points.size() >= 2 && m_points.back().value == *value && m_points.end()[-2].value == *value)
        m_points.pop_back();
    m_points.push_back({time, *value});
}

void Series::hold(Instant time, double value)
{
    m_holds = true;
    if (!m_points.empty()) {
        if (m_points.back().value == value)
            return;
        add(time, m_points.back().value, Duration::max());
    }
    add(time, value, Duration::max());
}

void Series::forgetBefore(Instant time)
{
    while (m_points.size() >= 2 && m_points[1].time < time)
        m_points.pop_front();
}

template <class Visit>
void Series::forEach(Span span, Visit visit) const
{
    const auto visitBefore = [&](const auto& next, Instant time) {
        if (next == m_points.begin())
            return;
        const auto& last = next[-1];
        if (next != m_points.end()) {
            const double part = toSeconds(time - last.time) / toSeconds(next->time - last.time);
            visit(Point{time, last.value + (next->value - last.value) * part});
        } else if (m_holds) {
            visit(Point{time, last.value});
        }
    };
    auto point = std::ranges::lower_bound(m_points, span.start, {}, &Point::time);
    visitBefore(point, span.start);
    for (; point != m_points.end() && point->time <= span.end; ++point)
        visit(*point);
    visitBefore(point, span.end);
}

std::vector<Series::Point> Series::trace(Span span, Duration step) const
{
    std::vector<Point> line;
    std::size_t first = 0; // of the current step
    const auto thin = [&] {
        const std::span points(line.begin() + first, line.end());
        if (points.size() > 4) {
            const auto [low, high] = std::ranges::minmax_element(points, {}, &Point::value);
            const std::array kept{*std::min(low, high), *std::max(low, high), points.back()};
            line.resize(first + 1);
            line.insert(line.end(), kept.begin(), kept.end());
        }
        first = line.size();
    };
    forEach(span, [&](Point point) {
        if (!line.empty()
            && (std::isnan(point.value + line.back().value) || alignedTo(step, point.time) > line.back().time))
            thin();
        line.push_back(point);
    });
    thin();
    return line;
}

std::optional<double> Series::at(Instant time) const
{
    std::optional<double> value;
    forEach({time, time}, [&](Point point) { value = std::isnan(point.value) ? value : point.value; });
    return value;
}

std::optional<double> Series::mean(Span span) const
{
    double area = 0;
    double seconds = 0;
    Point last{{}, NAN};
    std::optional<double> lone;
    forEach(span, [&](Point point) {
        if (const double height = (last.value + point.value) / 2; !std::isnan(height)) {
            area += height * toSeconds(point.time - last.time);
            seconds += toSeconds(point.time - last.time);
        }
        lone = std::isnan(point.value) ? lone : point.value;
        last = point;
    });
    return seconds > 0 ? area / seconds : lone;
}

} // namespace leash
