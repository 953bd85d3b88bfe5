#include "core/cap/board/KernelCounts.h"

#include <algorithm>
#include <memory>

namespace leash {

KernelCounts::Counts& KernelCounts::of(std::string_view kernel, Api api)
{
    const auto hash = std::max<std::uint64_t>(std::hash<std::string_view>()(kernel) + static_cast<unsigned>(api), 1);
    for (std::size_t step = 0; step < capacity; ++step) {
        auto& entry = m_entries.at((hash + step) % capacity);
        if (std::uint64_t found = 0; entry.nameHash.compare_exchange_strong(found, hash) || found == hash)
            return entry.counts;
    }
    return m_others;
}

void KernelCounts::clear()
{
    std::construct_at(this);
}

} // namespace leash
