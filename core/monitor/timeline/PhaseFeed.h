#pragma once

#include "core/cap/board/Board.h"

namespace leash {

/// A job was in one phase throughout a span.
struct JobPhase {
    JobId job{};
    Phase phase = Phase::Preparing;
    Span span;
};

/// Follows the phases of all running jobs.
class PhaseFeed {
public:
    explicit PhaseFeed(const Board& board)
        : m_board(board)
    {
    }

    /// By device, each job's phase up to `now`. Until a job has found its device, its phases are held back.
    std::multimap<std::size_t, JobPhase> read(Instant now);

private:
    struct Watch {
        JobId job{};
        bool hasEnded = true;
        std::vector<JobPhase> heldBack;
    };

    const Board& m_board;
    std::array<Watch, seatCount> m_watches;
};

} // namespace leash
