#include "core/throttle/BusyTime.h"

#include <algorithm>

namespace leash {

Duration BusyTime::add(Span span)
{
    auto fresh = span.length();
    auto merged = span;
    for (auto& known : m_recent) {
        const auto overlap = std::min(known.end, span.end) - std::max(known.start, span.start);
        if (overlap <= 0ns)
            continue;
        fresh -= overlap;
        merged = {std::min(merged.start, known.start), std::max(merged.end, known.end)};
        known = {};
    }
    auto& oldest = *std::ranges::min_element(m_recent, {}, &Span::end);
    m_forgottenUntil = std::max(m_forgottenUntil, oldest.end);
    oldest = merged;
    return fresh;
}

Duration BusyTime::uncovered(Span span) const
{
    span.start = std::max(span.start, m_forgottenUntil);
    auto rest = span.length();
    for (const auto& known : m_recent)
        rest -= std::max(std::min(known.end, span.end) - std::max(known.start, span.start), 0ns);
    return std::max(rest, 0ns);
}

} // namespace leash
