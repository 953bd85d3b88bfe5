#pragma once

#include "core/programs/vulkan/Calls.h"

#include <span>
#include <string>
#include <vector>

namespace leash::layer::vulkan {

/// A batch of vkQueueSubmit or vkQueueSubmit2, in a form that suits both.
struct Submission {
    std::vector<VkSemaphoreSubmitInfo> waits;
    std::vector<VkCommandBuffer> buffers;
    std::vector<VkSemaphoreSubmitInfo> signals;
    bool isSecondForm = false;
    bool hasValues = false;       // of timeline semaphores, in the first form
    const void* chain = nullptr;  // the program's, if it has a structure that we do not know
    bool admitsOurBuffers = true; // not if it is protected, for a device group or for a performance query
    std::optional<std::string> whyWhole;

    explicit Submission(const VkSubmitInfo& info);
    explicit Submission(const VkSubmitInfo2& info);

    /// Takes in the batch that follows it, if no semaphore or extension lies between them.
    bool absorb(const Submission& next);

    /// Submits some buffers in the place of a part of its own. The first part waits and the last signals, and
    /// both hold for all commands that come later, or came earlier, on the queue.
    VkResult send(const DeviceCalls& calls, VkQueue queue, std::span<const VkCommandBuffer> part, bool isFirst,
                  bool isLast, VkFence fence) const;

private:
    void readChain(const void* next);
};

} // namespace leash::layer::vulkan
