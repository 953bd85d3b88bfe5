#pragma once

#include <cstdint>
#include <vector>

namespace leash::history {

/// A series of any length in bounded memory. Each item stands for `stride` that were added, the last for up to that
/// many, and T::absorb decides what is kept of them.
template <class T>
struct Thinned {
    std::vector<T> items;
    std::uint64_t stride = 1;
    std::uint64_t added = 0;

    void add(const T& item, std::size_t capacity)
    {
        while (added % stride == 0 && items.size() >= capacity)
            halve();
        if (added++ % stride == 0)
            items.push_back(item);
        else
            items.back().absorb(item);
    }

    void shrinkTo(std::size_t capacity)
    {
        while (items.size() > capacity)
            halve();
    }

private:
    void halve()
    {
        for (std::size_t i = 0; i < items.size(); ++i) {
            if (i % 2 == 0)
                items[i / 2] = items[i];
            else
                items[i / 2].absorb(items[i]);
        }
        items.resize((items.size() + 1) / 2);
        stride *= 2;
    }
};

} // namespace leash::history
