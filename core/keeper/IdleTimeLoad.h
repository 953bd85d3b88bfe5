#pragma once

#include "core/base/Time.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace leash {

/// How busy a device is in the time that we leave it, from its own busy figure and our dispatches.
class IdleTimeLoad {
public:
    /// For each reading. Returns a fraction, unless we leave too little time to tell.
    std::optional<double> update(Instant now, double busy, Duration charged)
    {
        constexpr Duration memory = 600ms;
        constexpr double mostShare = 0.85;
        const auto elapsed = now - m_updated.value_or(now);
        const bool isFirst = !std::exchange(m_updated, now) || elapsed <= 0ns;
        const double weight = std::min(toSeconds(elapsed) / toSeconds(memory), 1.0);
        m_busy = isFirst ? busy : std::lerp(m_busy, busy, weight);
        m_share = isFirst ? busy : std::lerp(m_share, toSeconds(charged) / toSeconds(elapsed), weight);
        if (m_share > mostShare)
            return std::nullopt;
        return std::clamp((m_busy - m_share) / (1 - m_share), 0.0, 1.0);
    }

private:
    std::optional<Instant> m_updated;
    double m_busy = 0;
    double m_share = 0;
};

} // namespace leash
