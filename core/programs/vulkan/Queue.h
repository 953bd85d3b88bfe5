#pragma once

#include "core/programs/guest/TendedDevice.h"
#include "core/programs/vulkan/Submission.h"
#include "core/programs/vulkan/SubmitCutter.h"
#include "core/programs/vulkan/Timers.h"

namespace leash::layer::vulkan {

/// One of the program's queues. It may be used only within the program's own calls on it, so a submit is fed to the
/// driver piece by piece from the thread that made it, which sleeps for as long as the cap requires.
class Queue : public PacedQueue {
public:
    Queue(Device& device, VkQueue handle, std::uint32_t family);

    /// Holds `order` during one of the program's submits, in which we may submit too.
    class Call {
    public:
        explicit Call(Queue& queue);
        Call(const Call&) = delete;
        Call& operator=(const Call&) = delete;
        ~Call() { m_queue.m_isInCall = false; }

    private:
        Queue& m_queue;
        std::scoped_lock<std::recursive_mutex> m_order;
    };

    /// Not if it is only for transfers or video, which have engines of their own.
    bool computes() const { return m_computes; }

    /// These two are for within a Call. The first is for a batch that we pace, and throws only if none of it has been
    /// sent. The second comes before one that goes to the driver as it is.
    VkResult submit(Submission& submission, VkFence fence);
    void notePassed(const Submission& submission);

    /// Before its device is destroyed.
    void retire();

private:
    /// Of one submission.
    struct Progress {
        const Submission& submission;
        SubmitCutter::Recordings recordings;
        std::optional<Replay> replay;
        std::size_t piecesSent = 0;
        std::vector<KernelCounts::Counts*> counted;
    };

    std::unique_ptr<Stamp> mark() override;

    VkResult send(Progress& progress, Piece piece, bool isLast, VkFence fence);
    Place placeFor(const Progress& progress, const Piece& piece, bool mayGoUntimed);
    VkResult sendTimed(Progress& progress, const Place& place, Piece piece, bool isLast, VkFence fence);
    std::vector<VkCommandBuffer> buffersFor(Progress& progress, const Piece& piece, const Timers::Timer& timer);
    void count(Progress& progress, const Piece& piece, bool isLast);

    /// Tells the pacer what may keep the submission from starting.
    void noteWaits(const Submission& submission, const SubmitCutter::Recordings& recordings);
    void notePromises(const Submission& submission);

    Device& m_device;
    VkQueue m_handle;
    bool m_computes;
    std::shared_ptr<Timers> m_timers;
    TendedDevice* m_paced = nullptr; // from its first submit that we pace
    bool m_isInCall = false;
};

/// Null for a buffer that we have missed.
std::shared_ptr<const Recording> recordingOf(VkCommandBuffer buffer);

} // namespace leash::layer::vulkan
