#pragma once

#include "core/monitor/timeline/Activity.h"

#include <deque>
#include <functional>

namespace leash {

/// The latest dispatches one by one, about a million of them, each in a third of the room that its record takes.
class DispatchLog {
public:
    static constexpr std::size_t mostBytes = 40'000'000;

    void add(const DispatchRecord& record);
    void forgetBefore(Instant time);

    /// There were dispatches up to `time` that it will never be given.
    void noteGapUntil(Instant time) { m_droppedUntil = std::max(m_droppedUntil, time); }

    /// Whether nothing from `time` on has had to make room.
    bool covers(Instant time) const { return time >= m_droppedUntil; }

    /// Quickly, and up to a few thousand too high.
    std::size_t roughCount(Span span) const;

    /// Calls `visit` with each dispatch that ran or waited in `span`, in the order in which they were added.
    void forEach(Span span, const std::function<void(const DispatchRecord&)>& visit) const;

private:
    struct Entry {
        Instant end;
        std::uint64_t firstGroup = 0;
        std::uint32_t groups = 0;
        std::uint32_t launches = 0;
        std::uint32_t pattern = 0;
        std::chrono::duration<float, std::nano> length{}, charged{}, waited{};
    };

    struct Chunk {
        Span span;                            // of all its waits and runs
        std::vector<DispatchRecord> patterns; // for what entries have in common: job, device, kernel and launch
        std::vector<Entry> entries;

        bool touches(Span other) const { return span.start <= other.end && span.end >= other.start; }
    };

    void dropOldest();

    std::deque<Chunk> m_chunks;
    std::size_t m_bytes = 0;
    Instant m_droppedUntil = Instant::min();
};

} // namespace leash
