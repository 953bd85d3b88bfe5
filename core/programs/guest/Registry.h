#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace leash::layer {

/// Our records of the program's objects, each kept for as long as the program holds a reference. We take no
/// reference of our own, so the counts that it can ask for stay what they were.
template <class Handle, class Record>
class Registry {
public:
    Registry() { ++revision; }

    void add(Handle handle, std::shared_ptr<Record> record)
    {
        Entry entry{std::move(record)};
        const std::scoped_lock lock(m_mutex);
        std::swap(m_entries[handle], entry);
        m_isEmpty = false;
        ++revision;
    }

    bool isEmpty() const { return m_isEmpty; }

    std::shared_ptr<Record> find(Handle handle) const
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_entries.find(handle);
        return found == m_entries.end() ? nullptr : found->second.record;
    }

    /// As find(), for a call during which the program must keep its own reference. It mostly takes no lock, which a
    /// stream of tiny launches would feel.
    Record* borrow(Handle handle) const
    {
        struct Found {
            Handle handle;
            Record* record;
            std::uint64_t revision;
        };
        static thread_local std::array<Found, 31> recent{};
        auto& found = recent[std::hash<Handle>()(handle) % recent.size()];
        if (const std::uint64_t current = revision; found.handle != handle || found.revision != current)
            found = {handle, find(handle).get(), current};
        return found.record;
    }

    /// `visit` must not come back to this registry.
    template <class Visit>
    void forEach(const Visit& visit) const
    {
        const std::scoped_lock lock(m_mutex);
        for (const auto& [handle, entry] : m_entries)
            visit(*entry.record);
    }

    /// Returns whether there is such a record.
    bool retain(Handle handle)
    {
        if (m_isEmpty)
            return false;
        const std::scoped_lock lock(m_mutex);
        const auto found = m_entries.find(handle);
        return found != m_entries.end() && ++found->second.references > 0;
    }

    /// To be called before the driver's release, after which another thread may be given the same handle. Returns the
    /// record if that was the last reference.
    std::shared_ptr<Record> release(Handle handle)
    {
        return removeIf(handle, [](Entry& entry) { return --entry.references == 0; });
    }

    void remove(Handle handle)
    {
        removeIf(handle, [](const Entry&) { return true; });
    }

private:
    struct Entry {
        std::shared_ptr<Record> record;
        std::size_t references = 1;
    };

    template <class IsOver>
    std::shared_ptr<Record> removeIf(Handle handle, const IsOver& isOver)
    {
        if (m_isEmpty)
            return nullptr;
        const std::scoped_lock lock(m_mutex);
        const auto found = m_entries.find(handle);
        if (found == m_entries.end() || !isOver(found->second))
            return nullptr;
        m_isEmpty = m_entries.size() == 1;
        ++revision;
        return std::move(m_entries.extract(found).mapped().record);
    }

    static inline std::atomic<std::uint64_t> revision; // of any registry of this kind, since a fork makes a new one

    std::atomic<bool> m_isEmpty = true; // which saves taking the lock for every event of most programs
    mutable std::mutex m_mutex;
    std::unordered_map<Handle, Entry> m_entries;
};

} // namespace leash::layer
