#include "core/programs/guest/PacedDevice.h"

namespace leash::layer {

PacedDevice::PacedDevice(Guest& guest, DeviceInfo device)
    : m_guest(guest)
    , m_device(std::move(device))
    , m_slice(guest.layerSettings().cut.slice.value_or(m_device.defaultSlice()))
    , m_board(guest.layerSettings().journal.parent_path(),
              CapSettings(guest.layerSettings().configFolder / "caps.json"))
    , m_seat(m_board.shareSeat(guest.layerSettings().job, guest.layerSettings().cap))
    , m_writer(m_board.claimWriter())
    , m_counts(m_board.counts(m_seat.seat))
    , m_throttle(m_board, m_seat.seat, m_writer.writer, m_board.addDevice(m_device.key()), m_slice,
                 guest.layerSettings().outerJobs)
    , m_pacer(m_throttle)
{
}

void PacedDevice::announce()
{
    if (!m_isAnnounced.exchange(true))
        m_guest.report({.device = m_device.name, .deviceKey = m_device.key(), .slice = m_slice});
}

bool PacedDevice::tend()
{
    const bool isBusy = m_pacer.tend();
    reportClock();
    return isBusy;
}

Duration PacedDevice::tendingPeriod() const
{
    return m_pacer.usesHostClock() ? 1ms : std::clamp<Duration>(m_slice, 1ms, 10ms);
}

void PacedDevice::flush()
{
    m_pacer.flush();
    reportClock();
}

void PacedDevice::reportClock()
{
    if (m_pacer.usesHostClock() && !m_hasReportedClock.exchange(true))
        m_guest.report({.usedHostClock = true});
}

} // namespace leash::layer
