#include "core/monitor/timeline/PhaseFeed.h"

#include <utility>

namespace leash {

std::multimap<std::size_t, JobPhase> PhaseFeed::read(Instant now)
{
    std::multimap<std::size_t, JobPhase> phases;
    for (std::size_t index = 0; index < seatCount; ++index) {
        const auto& seat = m_board.seat(index);
        auto& [job, hasEnded, heldBack] = m_watches.at(index);
        if (const auto seated = seat.job.load(); std::exchange(job, seated) != seated) {
            hasEnded = seated == JobId{};
            heldBack.clear();
        }
        hasEnded = hasEnded || !m_board.isTaken(index);
        if (hasEnded)
            continue;

        const auto status = seat.status.load();
        if (status.phaseSince == Instant{} || seat.job != job)
            continue;
        if (!heldBack.empty() && heldBack.back().span.start == status.phaseSince)
            heldBack.pop_back();
        heldBack.push_back({job, status.phase, {status.phaseSince, std::max(now, status.phaseSince)}});
        if (!status.device)
            continue;
        for (const auto& phase : std::exchange(heldBack, {}))
            phases.emplace(*status.device, phase);
    }
    return phases;
}

} // namespace leash
