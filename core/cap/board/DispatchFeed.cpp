#include "core/cap/board/DispatchFeed.h"

namespace leash {

DispatchFeed::DispatchFeed(const Board& board, From from)
    : m_board(board)
{
    for (std::size_t writer = 0; from == From::Now && writer < writerCount; ++writer)
        m_cursors.at(writer) = board.dispatches(writer).count();
}

std::vector<DispatchRecord> DispatchFeed::read()
{
    std::vector<DispatchRecord> records;
    for (std::size_t writer = 0; writer < writerCount; ++writer) {
        const auto batch = m_board.dispatches(writer).read(m_cursors.at(writer));
        records.insert(records.end(), batch.records.begin(), batch.records.end());
        m_lost += m_hasRead ? batch.lost : 0;
    }
    m_hasRead = true;
    std::ranges::sort(records, {}, [](const DispatchRecord& record) { return record.span.end; });
    return records;
}

Duration chargeWithin(const DispatchRecord& record, Span window)
{
    const auto overlap = std::min(record.span.end, window.end) - std::max(record.span.start, window.start);
    return overlap <= 0ns ? 0ns : scaled(record.charged, toSeconds(overlap) / toSeconds(record.span.length()));
}

} // namespace leash
