#include "core/programs/guest/Isolation.h"
#include "core/programs/vulkan/Queue.h"

namespace leash::layer::vulkan {
namespace {

void addQueue(Device& device, VkQueue handle, std::uint32_t family)
{
    static std::mutex adding;
    thisLayer().attempt([&] {
        const std::scoped_lock lock(adding);
        if (handle && !device.queues.find(handle))
            device.queues.add(handle, std::make_shared<Queue>(device, handle, family));
    });
}

void getQueue(VkDevice handle, std::uint32_t family, std::uint32_t index, VkQueue* queue)
{
    deviceOf(handle).calls.GetDeviceQueue(handle, family, index, queue);
    addQueue(deviceOf(handle), *queue, family);
}

void getQueue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue)
{
    deviceOf(handle).calls.GetDeviceQueue2(handle, info, queue);
    addQueue(deviceOf(handle), *queue, info->queueFamilyIndex);
}

/// Transfers alone are not the device's work, as they are not for OpenCL.
bool isToBePaced(const Device& device, const Submission& submission)
{
    bool works = false;
    bool draws = false;
    bool isSeen = true;
    for (auto* buffer : submission.buffers) {
        const auto recording = recordingOf(buffer);
        isSeen &= recording != nullptr;
        works |= recording && !recording->steps.empty();
        draws |= recording && recording->draws;
    }
    if (!works || !isSeen || (device.isOfOpenClDriver && isOpenClLeashed()))
        return false;
    if (draws && !thisLayer().layerSettings().holdsGraphics) {
        thisLayer().note("submits that draw were left alone; --graphics holds them back too");
        return false;
    }
    if (submission.admitsOurBuffers && !device.isGroup)
        return true;
    thisLayer().note("a submit that is protected, or for a device group or a performance query, went past the leash");
    return false;
}

template <auto Call, class Info>
VkResult submitBatches(VkQueue handle, std::uint32_t count, const Info* infos, VkFence fence)
{
    auto& device = deviceOf(handle);
    const auto queue = device.queues.find(handle);
    if (!queue)
        return (device.calls.*Call)(handle, count, infos, fence);

    const Queue::Call call(*queue);
    std::uint32_t sent = 0;
    auto result = VK_SUCCESS;
    thisLayer().attempt([&] {
        for (std::uint32_t next = 0; next < count && result == VK_SUCCESS;) {
            Submission submission(infos[next]);
            if (!queue->computes() || !isToBePaced(device, submission)) {
                queue->notePassed(submission);
                ++next;
                continue;
            }
            if (sent < next)
                result = (device.calls.*Call)(handle, next - sent, infos + sent, VK_NULL_HANDLE);
            if (result != VK_SUCCESS)
                break;
            for (sent = next++; next < count; ++next) {
                if (const Submission more(infos[next]); !isToBePaced(device, more) || !submission.absorb(more))
                    break;
            }
            result = queue->submit(submission, next == count ? fence : VK_NULL_HANDLE);
            sent = result == VK_SUCCESS ? next : sent;
        }
    });
    if (result == VK_SUCCESS && (sent < count || count == 0))
        result = (device.calls.*Call)(handle, count - sent, infos + sent, fence);
    // The program is about to wait, and nothing else will show how long the untimed submits took.
    if (fence && result == VK_SUCCESS)
        queue->closeOpenBatch(Clock::now());
    // Any other error would tell the program that nothing has run.
    return result != VK_SUCCESS && sent > 0 ? VK_ERROR_DEVICE_LOST : result;
}

VkResult awaitQueue(VkQueue handle)
{
    auto& device = deviceOf(handle);
    auto result = VK_SUCCESS;
    const auto wait = [&] { result = device.calls.QueueWaitIdle(handle); };
    if (const auto queue = device.queues.find(handle))
        queue->await(true, wait);
    else
        wait();
    return result;
}

/// The program holds all of the device's queues during this call.
VkResult awaitDevice(VkDevice handle)
{
    auto& device = deviceOf(handle);
    device.queues.forEach([](Queue& queue) {
        const Queue::Call call(queue);
        queue.closeOpenBatch(Clock::now());
    });
    return device.calls.DeviceWaitIdle(handle);
}

VkResult signalFromHost(VkDevice handle, const VkSemaphoreSignalInfo* info)
{
    const auto& device = deviceOf(handle);
    const std::scoped_lock lock(device.signalling);
    return device.calls.SignalSemaphore(handle, info);
}

} // namespace

void hookQueues(Hooks& hooks)
{
    hooks.insert({{"GetDeviceQueue", hookAs<PFN_vkGetDeviceQueue>(getQueue)},
                  {"GetDeviceQueue2", hookAs<PFN_vkGetDeviceQueue2>(getQueue2)},
                  {"DeviceWaitIdle", hookAs<PFN_vkDeviceWaitIdle>(awaitDevice)},
                  {"QueueWaitIdle", hookAs<PFN_vkQueueWaitIdle>(awaitQueue)},
                  {"SignalSemaphore", hookAs<PFN_vkSignalSemaphore>(signalFromHost)},
                  {"QueueSubmit", hookAs<PFN_vkQueueSubmit>(submitBatches<&DeviceCalls::QueueSubmit>)},
                  {"QueueSubmit2", hookAs<PFN_vkQueueSubmit2>(submitBatches<&DeviceCalls::QueueSubmit2>)}});
}

} // namespace leash::layer::vulkan
