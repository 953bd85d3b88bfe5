#pragma once

#include "core/cap/board/SharedValue.h"

#include <algorithm>
#include <vector>

namespace leash {

/// The latest records of one writer, who never waits for a reader. All zeroes stand for an empty ring.
template <class T, std::size_t Capacity>
class SharedRing {
public:
    struct Batch {
        std::vector<T> records;
        std::uint64_t lost = 0; // overwritten before they were read
    };

    void push(const T& record)
    {
        const auto count = m_count.load();
        m_records[count % Capacity].store(record);
        m_count.store(count + 1);
    }

    std::uint64_t count() const { return m_count.load(); }

    /// The records from `cursor` on; moves it past them.
    Batch read(std::uint64_t& cursor) const
    {
        const auto end = m_count.load();
        const auto first = std::max(cursor, oldestIntact());
        Batch batch;
        for (auto i = first; i < end; ++i)
            batch.records.push_back(m_records[i % Capacity].load());

        const auto overtaken = std::min<std::uint64_t>(std::max(first, oldestIntact()) - first, batch.records.size());
        batch.records.erase(batch.records.begin(), batch.records.begin() + overtaken);
        batch.lost = end - cursor - batch.records.size();
        cursor = end;
        return batch;
    }

private:
    /// The writer may be half way through the place after the newest record.
    std::uint64_t oldestIntact() const { return std::max<std::uint64_t>(m_count.load() + 1, Capacity) - Capacity; }

    std::atomic<std::uint64_t> m_count;
    std::array<SharedWords<T>, Capacity> m_records;
};

} // namespace leash
