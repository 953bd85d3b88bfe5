#include "core/monitor/timeline/DispatchLog.h"

namespace leash {
namespace {

constexpr std::size_t entriesPerChunk = 1024;

bool isAlike(const DispatchRecord& first, const DispatchRecord& second)
{
    return first.job == second.job && first.device == second.device
        && first.piece.launchGroups == second.piece.launchGroups
        && first.piece.kernel.str() == second.piece.kernel.str();
}

} // namespace

void DispatchLog::add(const DispatchRecord& record)
{
    if (m_chunks.empty() || m_chunks.back().entries.size() == entriesPerChunk)
        m_chunks.emplace_back(Chunk{record.span}).entries.reserve(entriesPerChunk);
    auto& [span, patterns, entries] = m_chunks.back();
    span = {std::min(span.start, waitOf(record).start), std::max(span.end, record.span.end)};

    const auto pattern = static_cast<std::uint32_t>(
        std::ranges::find_if(patterns, std::bind_front(isAlike, std::cref(record))) - patterns.begin());
    if (pattern == patterns.size()) {
        patterns.push_back(record);
        m_bytes += sizeof(DispatchRecord);
    }
    const auto groups = static_cast<std::uint32_t>(record.piece.groups <= UINT32_MAX ? record.piece.groups : 0);
    entries.push_back({record.span.end, record.piece.firstGroup, groups, record.piece.launches, pattern,
                       record.span.length(), record.charged, record.waited});
    m_bytes += sizeof(Entry);

    while (m_bytes > mostBytes) {
        m_droppedUntil = std::max(m_droppedUntil, m_chunks.front().span.end);
        dropOldest();
    }
}

void DispatchLog::forgetBefore(Instant time)
{
    while (!m_chunks.empty() && m_chunks.front().span.end < time)
        dropOldest();
}

void DispatchLog::dropOldest()
{
    const auto& oldest = m_chunks.front();
    m_bytes -= oldest.patterns.size() * sizeof(DispatchRecord) + oldest.entries.size() * sizeof(Entry);
    m_chunks.pop_front();
}

std::size_t DispatchLog::roughCount(Span span) const
{
    std::size_t count = 0;
    for (const auto& chunk : m_chunks)
        count += chunk.touches(span) ? chunk.entries.size() : 0;
    return count;
}

void DispatchLog::forEach(Span span, const std::function<void(const DispatchRecord&)>& visit) const
{
    using std::chrono::duration_cast;
    for (const auto& chunk : m_chunks) {
        if (!chunk.touches(span))
            continue;
        for (const auto& entry : chunk.entries) {
            const auto start = entry.end - duration_cast<Duration>(entry.length);
            const auto waited = duration_cast<Duration>(entry.waited);
            if (entry.end < span.start || start - waited > span.end)
                continue;
            auto record = chunk.patterns[entry.pattern];
            record.span = {start, entry.end};
            record.charged = duration_cast<Duration>(entry.charged);
            record.waited = waited;
            record.piece.launches = entry.launches;
            record.piece.firstGroup = entry.firstGroup;
            record.piece.groups = entry.groups;
            visit(record);
        }
    }
}

} // namespace leash
