#pragma once

#include "core/dispatch/Dispatcher.h"
#include "core/layer/CutterStore.h"
#include "core/layer/Pacer.h"
#include "core/layer/Tally.h"
#include "core/layer/WaitingRoom.h"
#include "core/wrap/Attachment.h"

namespace leash::layer {

/// This process's way to one device: every launch for it comes through here, under one Throttle.
class Lane {
public:
    Lane(const DeviceInfo& device, const Attachment& attachment);

    const DeviceInfo& device() const { return m_device; }
    Duration slice() const { return m_slice; }
    Tally& tally() { return m_tally; }
    Dispatcher& dispatcher() { return m_dispatcher; }
    WaitingRoom& waitingRoom() { return m_waitingRoom; }

    /// For the Dispatcher's thread only.
    CutterStore& cutters() { return m_cutters; }

    /// Sends a launch as it is, on the program's own queue: at once if the cap allows, and otherwise behind a gate.
    void send(LaunchCall& call, WrappedQueue& queue, const std::string& kernel, const Quote& quote,
              const std::shared_ptr<KernelCosts>& costs);

    /// How long an enqueue on this queue may keep its caller waiting, where it would like to for `wanted`.
    Duration patience(cl_command_queue queue, Duration wanted);

    /// Lets go of what has ended.
    void settle() { m_pacer.settle(); }

    /// Pays for all that has been sent, and tells the supervisor.
    void flush();

private:
    /// What is done between launches. Returns when it is next due.
    Instant keepHouse();

    DeviceInfo m_device;
    Duration m_slice;
    bool m_isSynchronous;
    Board m_board;
    Board::SeatClaim m_seat;
    Board::WriterClaim m_writer;
    Throttle m_throttle;
    Pacer m_pacer;
    Tally m_tally;
    CutterStore m_cutters;
    Dispatcher m_dispatcher;

    Instant m_opened = Clock::now();
    Instant m_published;
    Instant m_swept;
    std::atomic<bool> m_isResting = false;
    Instant m_lastBusy;
    WaitingRoom m_waitingRoom;
};

} // namespace leash::layer
