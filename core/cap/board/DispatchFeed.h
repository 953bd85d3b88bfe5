#pragma once

#include "core/cap/board/Board.h"

namespace leash {

/// Collects the dispatches of all jobs as they are published.
class DispatchFeed {
public:
    enum class From { Oldest, Now };

    explicit DispatchFeed(const Board& board, From from = From::Oldest);

    /// The new records, in the order in which they ended.
    std::vector<DispatchRecord> read();

    /// How many were overwritten before they could be read.
    std::uint64_t lost() const { return m_lost; }

private:
    const Board& m_board;
    std::array<std::uint64_t, writerCount> m_cursors{};
    std::uint64_t m_lost = 0;
    bool m_hasRead = false;
};

/// The part of a record's charge that falls within `window`.
Duration chargeWithin(const DispatchRecord& record, Span window);

} // namespace leash
