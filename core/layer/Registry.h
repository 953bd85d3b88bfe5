#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

namespace leash::layer {

/// Our records of the program's OpenCL objects, each kept for as long as the program holds a reference. We take no
/// reference of our own, so the counts that it can ask for stay what they were.
template <class Handle, class Record>
class Registry {
public:
    void add(Handle handle, std::shared_ptr<Record> record)
    {
        Entry entry{std::move(record)};
        const std::scoped_lock lock(m_mutex);
        std::swap(m_entries[handle], entry);
    }

    std::shared_ptr<Record> find(Handle handle) const
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_entries.find(handle);
        return found == m_entries.end() ? nullptr : found->second.record;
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
        const std::scoped_lock lock(m_mutex);
        const auto found = m_entries.find(handle);
        return found != m_entries.end() && ++found->second.references > 0;
    }

    /// To be called before the driver's release, after which another thread may be given the same handle. Returns the
    /// record if that was the last reference.
    std::shared_ptr<Record> release(Handle handle)
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto found = m_entries.find(handle); found != m_entries.end() && --found->second.references == 0)
            return std::move(m_entries.extract(found).mapped().record);
        return nullptr;
    }

private:
    struct Entry {
        std::shared_ptr<Record> record;
        std::size_t references = 1;
    };

    mutable std::mutex m_mutex;
    std::unordered_map<Handle, Entry> m_entries;
};

} // namespace leash::layer
