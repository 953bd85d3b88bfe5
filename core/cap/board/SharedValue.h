#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace leash {

/// A value of T in shared memory, as whole words that are safe to read while another process writes them.
template <class T>
class SharedWords {
    static_assert(std::is_trivially_copyable_v<T>);
    using Words = std::array<std::uint64_t, (sizeof(T) + 7) / 8>;

public:
    /// May be torn: the caller must check afterwards that nothing was writing.
    T load() const
    {
        Words words;
        for (std::size_t i = 0; i < words.size(); ++i)
            words[i] = m_words[i].load(std::memory_order_acquire);
        T value;
        std::memcpy(static_cast<void*>(&value), words.data(), sizeof(T));
        return value;
    }

    void store(const T& value)
    {
        Words words{};
        std::memcpy(words.data(), &value, sizeof(T));
        for (std::size_t i = 0; i < words.size(); ++i)
            m_words[i].store(words[i], std::memory_order_release);
    }

private:
    std::array<std::atomic<std::uint64_t>, std::tuple_size_v<Words>> m_words;
};

/// A value that processes change without a lock, since any of them can be stopped or killed at any instant. A writer
/// changes a copy in one of its own two drafts and publishes it with one compare-and-swap. All zeroes stand for T{}.
template <class T, std::size_t Writers = 1>
class SharedValue {
public:
    T load() const { return snapshot().value; }

    /// Publishes what `change` does to the value, calling it again if another writer came first. No two threads may
    /// use one `writer` number at once.
    template <class Change>
    void update(std::size_t writer, Change change)
    {
        for (;;) {
            auto [value, current] = snapshot();
            change(value);
            const std::uint64_t draft = 2 * writer + (current % draftCount == 2 * writer ? 1 : 0);
            m_drafts.at(draft).store(value);
            if (m_current.compare_exchange_strong(current, (current / draftCount + 1) * draftCount + draft))
                return;
        }
    }

private:
    static constexpr std::uint64_t draftCount = 2 * Writers;

    struct Snapshot {
        T value;
        std::uint64_t current = 0;
    };

    Snapshot snapshot() const
    {
        for (;;) {
            const auto current = m_current.load();
            const T value = current == 0 ? T{} : m_drafts[current % draftCount].load();
            if (m_current.load() == current)
                return {value, current};
        }
    }

    std::atomic<std::uint64_t> m_current; // version × draftCount + draft
    std::array<SharedWords<T>, draftCount> m_drafts;
};

} // namespace leash
