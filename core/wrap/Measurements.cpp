#include "core/wrap/Measurements.h"

namespace leash {
namespace {

constexpr std::size_t measurementsKept = 32;

/// Launches that take no longer than this all cost about the same: what it takes to start one.
constexpr Duration launchOverhead = 10us;

/// Operations a second for one work-item, each of which waits for the last.
constexpr double itemSpeed = 1e9;

} // namespace

Measurements::Measurements(const DeviceInfo& device, Duration slice)
    : m_slice(slice)
    , m_speed(device.speed() * 1e9 * (device.type == DeviceType::Cpu ? 4 : 1))
{
    const auto items = 1024 * static_cast<double>(device.computeUnits);
    m_trivial = {.items = items, .groups = items, .workPerItem = 2048};
}

bool Measurements::mayBeShort(const Extent& extent) const
{
    // Operations are counted roughly, and generously.
    const double bearable = 2 * toSeconds(m_slice);
    return extent.items * extent.workPerItem <= bearable * m_speed && extent.workPerItem <= bearable * itemSpeed;
}

std::optional<Measurements::Estimate> Measurements::ifShort(const Extent& extent) const
{
    const Measurement* best = nullptr;
    for (const auto& measurement : m_short) {
        if (measurement.extent == extent) {
            best = &measurement;
            break;
        }
        if (extent.fitsIn(measurement.extent) && (!best || measurement.took < best->took))
            best = &measurement;
    }
    const bool isTrivial = extent.fitsIn(m_trivial);
    if (best && (isTrivial || mayBeShort(extent)))
        return Estimate{best->took, best->extent == extent || best->took <= launchOverhead};
    return isTrivial ? std::optional(Estimate{launchOverhead}) : std::nullopt;
}

void Measurements::add(const Extent& extent, Duration took)
{
    const bool isShort = took <= m_slice;
    std::erase_if(m_short, [&](const Measurement& known) {
        return isShort ? known.extent == extent : extent.fitsIn(known.extent);
    });
    if (m_short.size() == measurementsKept)
        m_short.erase(m_short.begin());
    if (isShort)
        m_short.push_back({extent, took});
}

} // namespace leash
