#pragma once

#include "core/cutting/dispatch/Dispatcher.h"
#include "core/programs/guest/PacedDevice.h"
#include "core/programs/opencl/CutterStore.h"
#include "core/programs/opencl/HeldLaunches.h"
#include "core/programs/opencl/LaunchCall.h"
#include "core/programs/opencl/WrappedObjects.h"

namespace leash::layer {

/// This process's way to one device: every launch for it comes through here, under one Throttle.
class DeviceScheduler : public PacedDevice {
public:
    DeviceScheduler(Guest& guest, const DeviceInfo& info);

    /// Whether its driver runs commands on the thread that enqueues or waits, and so is not to be called on any other.
    bool isSynchronous() const { return m_isSynchronous; }

    Dispatcher& dispatcher() { return m_dispatcher; }
    HeldLaunches& heldLaunches() { return m_heldLaunches; }

    /// For the Dispatcher's thread only.
    CutterStore& cutters() { return m_cutters; }

    /// Sends a launch as it is, on the program's own queue: at once if the cap allows, and otherwise behind a gate.
    void send(LaunchCall& call, WrappedQueue& queue, const WrappedKernel::Outlook& outlook);

    /// How long an enqueue on this queue may keep its caller waiting, where it would like to for `wanted`.
    Duration patience(cl_command_queue queue, Duration wanted);

private:
    /// Holds the queue back until the batch has its ticket. Nothing if the driver rejects the launch's wait list.
    cl::UserEvent gateFor(const LaunchCall& call, WrappedQueue& queue, std::shared_ptr<Batch> batch);

    /// What is done between launches. Returns when it is next due.
    Instant keepHouse();

    void learnTimingCost(Duration tookDoingNothing);

    /// Less what the program's own event would have cost anyway.
    Duration timingCostOf(const LaunchCall& call, const WrappedQueue& queue) const;

    std::atomic<Duration> m_timingCost;
    bool m_isSynchronous;
    CutterStore m_cutters;
    Dispatcher m_dispatcher;

    Instant m_swept;
    std::atomic<bool> m_isResting = false;
    Instant m_lastBusy;
    HeldLaunches m_heldLaunches;
};

} // namespace leash::layer
