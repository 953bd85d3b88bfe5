#include "core/cap/ledger/BusyTime.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace leash {
namespace {

double ratioOfDurations(Duration part, Duration whole)
{
    return whole > 0ns ? static_cast<double>(part.count()) / static_cast<double>(whole.count()) : 0;
}

} // namespace

Duration BusyTime::add(Usage usage)
{
    const auto room = uncovered(usage.window);
    const auto fresh = std::min(usage.busy, room);
    if (fresh <= 0ns)
        return 0ns;

    const auto first = splitAt(usage.window.start) + 1;
    const auto last = splitAt(usage.window.end);
    for (auto step = first; step <= last; ++step)
        m_steps.at(step).busy += scaled(spanOf(step).length() - m_steps.at(step).busy, ratioOfDurations(fresh, room));
    while (m_count > stepsKept)
        mergeTwo();
    return fresh;
}

Duration BusyTime::uncovered(Span span) const
{
    auto rest = span.length();
    for (std::size_t step = 0; step < m_count; ++step) {
        const auto known = spanOf(step);
        if (const auto overlap = std::min(known.end, span.end) - std::max(known.start, span.start); overlap > 0ns)
            rest -= scaled(overlap, loadOf(step));
    }
    return std::max(rest, 0ns);
}

double BusyTime::loadOf(std::size_t step) const
{
    return ratioOfDurations(m_steps.at(step).busy, spanOf(step).length());
}

std::size_t BusyTime::splitAt(Instant time)
{
    std::size_t step = 0;
    while (step < m_count && m_steps.at(step).end < time)
        ++step;
    if (step < m_count && m_steps.at(step).end == time)
        return step;

    Step before{time};
    if (step < m_count) {
        before.busy = scaled(time - spanOf(step).start, loadOf(step));
        m_steps.at(step).busy -= before.busy;
    }
    std::shift_right(m_steps.begin() + step, m_steps.begin() + ++m_count, 1);
    m_steps.at(step) = before;
    return step;
}

/// Those whose mean misplaces the least busy time for their age.
void BusyTime::mergeTwo()
{
    std::size_t best = 0;
    double leastHarm = std::numeric_limits<double>::max();
    for (std::size_t step = 0; step + 1 < m_count; ++step) {
        const double shorter = toSeconds(std::min(spanOf(step).length(), spanOf(step + 1).length()));
        const double age = toSeconds(m_steps.at(m_count - 1).end - m_steps.at(step).end);
        if (const double harm = std::abs(loadOf(step) - loadOf(step + 1)) * shorter / age; harm < leastHarm) {
            leastHarm = harm;
            best = step;
        }
    }
    m_steps.at(best + 1).busy += m_steps.at(best).busy;
    std::shift_left(m_steps.begin() + best, m_steps.begin() + m_count--, 1);
}

} // namespace leash
