#include "core/programs/vulkan/Kernel.h"

namespace leash::layer::vulkan {

Kernel::Kernel(Traits traits)
    : m_traits(std::move(traits))
{
}

std::size_t Kernel::ShapeHash::operator()(const Shape& shape) const
{
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(shape.data()), shape.size()});
}

std::shared_ptr<Kernel::Price> Kernel::priceOf(const Shape& shape)
{
    constexpr std::size_t mostShapes = 4096;
    const std::scoped_lock lock(m_mutex);
    if (const auto known = m_prices.find(shape); known != m_prices.end())
        return known->second;
    if (m_prices.size() == mostShapes)
        m_prices.clear();
    auto price = std::make_shared<Price>();
    price->shape = shape;
    return m_prices[shape] = std::move(price);
}

std::optional<Duration> Kernel::estimate(const Price& price, std::uint64_t groups, Duration brief) const
{
    if (const double each = price.secondsPerGroup.load(std::memory_order_relaxed); each > 0)
        return fromSeconds(each * static_cast<double>(groups));
    if (const auto each = m_traits.worstCaseOfGroup; each && groups <= static_cast<std::uint64_t>(brief / *each))
        return *each * groups;
    // Offsets and seeds make new shapes without end, and measuring each of them alone would hold the program up.
    const std::scoped_lock lock(m_mutex);
    const bool isLikeOthers = m_longest <= brief && std::ranges::equal(price.shape, m_largest, std::less_equal());
    return isLikeOthers ? m_longest : std::nullopt;
}

void Kernel::learn(Price& price, std::uint64_t groups, Duration took)
{
    const double each = toSeconds(std::max<Duration>(took, 100ns)) / static_cast<double>(groups);
    // The first measurement may have included compiling, and a later one may be much longer because of its data.
    const double before = price.secondsPerGroup.exchange(each, std::memory_order_relaxed);
    if (before > 0 && each < 2 * before && each > before / 2)
        return;
    const std::scoped_lock lock(m_mutex);
    std::ranges::transform(m_largest, price.shape, m_largest.begin(), std::ranges::max);
    const bool wasLongest = m_longest && fromSeconds(2 * before * static_cast<double>(groups)) >= *m_longest;
    m_longest = wasLongest ? took : std::max(m_longest.value_or(took), took);
}

} // namespace leash::layer::vulkan
