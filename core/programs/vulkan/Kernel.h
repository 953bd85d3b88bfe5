#pragma once

#include "core/base/DeviceInfo.h"
#include "core/cap/board/KernelCounts.h"

#include <mutex>
#include <unordered_map>

namespace leash::layer::vulkan {

/// A compute pipeline, and what its dispatches have been seen to take. Threads may share it.
class Kernel {
public:
    /// The number of bits in a dispatch's count of groups, and in each word of its push constants. Dispatches of one
    /// shape differ at most twofold in each of those, and are priced together.
    using Shape = std::array<std::uint8_t, 65>;

    struct Price {
        Shape shape{};
        std::atomic<double> secondsPerGroup = 0; // zero until it is measured
    };

    struct Traits {
        std::string name;
        std::optional<std::string> whyWhole;
        std::uint64_t groupSize = 1;
        std::optional<Duration> worstCaseOfGroup; // on a full device
    };

    explicit Kernel(Traits traits);

    const Traits& traits() const { return m_traits; }
    std::shared_ptr<Price> priceOf(const Shape& shape);

    /// Nothing if it may be longer than `brief`, and than any that has been measured.
    std::optional<Duration> estimate(const Price& price, std::uint64_t groups, Duration brief) const;
    void learn(Price& price, std::uint64_t groups, Duration took);

    // For the report, from its first dispatch on.
    std::atomic<KernelCounts::Counts*> counts = nullptr;
    std::atomic<unsigned> declaredWays = 0;

private:
    struct ShapeHash {
        std::size_t operator()(const Shape& shape) const;
    };

    Traits m_traits;
    mutable std::mutex m_mutex;
    std::unordered_map<Shape, std::shared_ptr<Price>, ShapeHash> m_prices;
    Shape m_largest{}; // in each respect, of those that have been measured
    std::optional<Duration> m_longest;
};

} // namespace leash::layer::vulkan
