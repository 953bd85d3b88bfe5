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
    *std::ranges::min_element(m_recent, {}, &Span::end) = merged;
    return fresh;
}

} // namespace leash
