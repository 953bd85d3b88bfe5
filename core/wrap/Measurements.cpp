#include "core/wrap/Measurements.h"

#include <algorithm>

namespace leash {
namespace {

constexpr std::size_t measurementsKept = 32;

constexpr double longestGuessSeconds = 3600;

/// Operations a second for one work-item, each of which waits for the last.
constexpr double itemSpeed = 1e9;

} // namespace

Measurements::Measurements(const DeviceInfo& device, Duration slice)
    : m_slice(slice)
    , m_speed(device.speed() * 1e9 * (device.type == DeviceType::Cpu ? 4 : 1))
{
    if (device.type == DeviceType::Cpu)
        m_cores = device.computeUnits;
    const auto items = 1024 * static_cast<double>(device.computeUnits);
    m_trivial = {.items = items, .groups = items, .workPerItem = 2048};
}

bool Measurements::mayBeShort(const Extent& extent) const
{
    // Operations are counted roughly, and generously.
    const double bearable = 2 * toSeconds(m_slice);
    return extent.items * extent.workPerItem <= bearable * m_speed && extent.workPerItem <= bearable * itemSpeed;
}

bool Measurements::isShort(const Extent& extent) const
{
    const auto covers = [&](const Extent& known) { return extent.fitsIn(known); };
    return covers(m_trivial) || (mayBeShort(extent) && std::ranges::any_of(m_short, covers));
}

Duration Measurements::worstCase(const Extent& extent) const
{
    const double itemsInTurn = m_cores ? extent.items / std::min(extent.groups, *m_cores) : 1;
    const double seconds = extent.workPerItem * std::max(extent.items / m_speed, itemsInTurn / itemSpeed);
    return fromSeconds(std::min(seconds, longestGuessSeconds));
}

void Measurements::add(const Extent& extent, Duration took)
{
    const bool wasShort = took <= m_slice;
    std::erase_if(m_short, [&](const Extent& known) { return wasShort ? known == extent : extent.fitsIn(known); });
    if (m_short.size() == measurementsKept)
        m_short.erase(m_short.begin());
    if (wasShort)
        m_short.push_back(extent);
}

} // namespace leash
