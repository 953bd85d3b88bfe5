#pragma once

#include "core/programs/guest/PacedDevice.h"

#include <condition_variable>
#include <thread>

namespace leash::layer {

/// A device for an API whose launches wait in the program's own threads. A thread of ours pays for those that end while
/// the program is busy elsewhere. It is never destroyed.
class TendedDevice : public PacedDevice {
public:
    /// The one for this hardware, which is made on first use. The driver must be in use by then, so that at exit we
    /// are out of it before it is torn down.
    static TendedDevice& of(Guest& guest, const DeviceInfo& device);

    /// Whether this process is a fork of one that had such devices. It must not use those.
    static bool isInForkedChild();

    /// After a batch has begun.
    void wake();

private:
    TendedDevice(Guest& guest, const DeviceInfo& device);
    void keepTending(Guest& guest);
    static void windDownAll();

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::atomic<bool> m_isResting = false;
    bool m_isExiting = false;
    std::thread m_thread;
};

} // namespace leash::layer
