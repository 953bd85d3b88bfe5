#pragma once

#include "core/base/DeviceInfo.h"
#include "core/cap/pacer/Pacer.h"
#include "core/programs/guest/Guest.h"

namespace leash::layer {

/// A layer's place on the board for one device, through which all of its launches there are paid for.
class PacedDevice {
public:
    PacedDevice(Guest& guest, DeviceInfo device);

    const DeviceInfo& device() const { return m_device; }
    Duration slice() const { return m_slice; }
    Duration sliceInForce() const { return m_throttle.pace(Clock::now()).slice; }

    KernelCounts& counts() { return m_counts; }
    Throttle& throttle() { return m_throttle; }
    Pacer& pacer() { return m_pacer; }

    /// Tells the supervisor, once, that the program is launching on this device.
    void announce();

    /// Pays for what has ended. Returns whether more is in flight, and if so it is due again after the period.
    bool tend();
    Duration tendingPeriod() const;

    /// Pays for all that has been sent.
    void flush();

private:
    void reportClock();

    Guest& m_guest;
    DeviceInfo m_device;
    Duration m_slice;
    Board m_board;
    Board::SeatClaim m_seat;
    Board::WriterClaim m_writer;
    KernelCounts& m_counts;
    Throttle m_throttle;
    Pacer m_pacer;
    std::atomic<bool> m_isAnnounced = false;
    std::atomic<bool> m_hasReportedClock = false;
};

} // namespace leash::layer
