#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace leash::test {

void check(VkResult result);

/// A Vulkan device of its own, with what the scenarios need: the shaders of stir.comp, and one buffer for them.
class Workshop {
public:
    /// The buffer has two halves that dispatches read and write by turns, and then two salts.
    static constexpr VkDeviceSize halfBytes = 4096 * 4 + 256;
    static constexpr VkDeviceSize saltAt = 2 * halfBytes;
    static constexpr VkDeviceSize saltBytes = 256;
    static constexpr VkDeviceSize bufferBytes = saltAt + 2 * saltBytes;

    struct Constants {
        std::uint32_t rounds = 50;
        std::uint32_t seed = 1;
        std::uint32_t width = 0; // in groups
        std::uint32_t height = 0;
    };

    Workshop();
    Workshop(const Workshop&) = delete;
    Workshop& operator=(const Workshop&) = delete;
    ~Workshop();

    /// Made objects are destroyed with the workshop.
    template <class Info, class Object>
    Object make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Object*),
                void (*destroy)(VkDevice, Object, const VkAllocationCallbacks*), const Info& info)
    {
        Object object{};
        check(create(device, &info, nullptr, &object));
        m_cleanUps.emplace_back([this, destroy, object] { destroy(device, object, nullptr); });
        return object;
    }

    /// The caller destroys it. The second set is the salt's, and may be one that is pushed.
    VkPipelineLayout newLayout(bool pushesSalt = false) const;
    VkPipeline makePipeline(const std::string& shader, std::uint32_t groupSize = 16, bool pushesSalt = false);
    VkSemaphore makeTimeline();
    VkFence makeFence();
    VkDeviceMemory makeMemory(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags);

    VkCommandBuffer record(const std::function<void(VkCommandBuffer)>& commands, bool isSecondary = false);

    /// Makes the next dispatch read what the last one wrote.
    void turn(VkCommandBuffer commands, VkPipelineLayout with = VK_NULL_HANDLE);

    /// Binds all that a dispatch needs.
    void prepare(VkCommandBuffer commands, VkPipeline pipeline, const Constants& constants);

    void submit(std::span<const VkCommandBuffer> buffers, VkFence fence = VK_NULL_HANDLE) const;
    void run(VkCommandBuffer commands);

    /// Of the buffer, once the device is idle.
    std::uint64_t digest() const;

    template <class Call>
    Call find(const char* name) const
    {
        return reinterpret_cast<Call>(vkGetDeviceProcAddr(device, name));
    }

    VkPhysicalDevice physical = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    std::vector<VkQueue> queues; // two, where the device has them
    VkCommandPool pool = VK_NULL_HANDLE;
    VkBuffer buffer = VK_NULL_HANDLE;
    std::span<std::uint32_t> words;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    std::array<VkDescriptorSet, 2> salts{};

private:
    void openDevice();
    void makeBuffer();
    void makeSets();

    VkInstance m_instance = VK_NULL_HANDLE;
    std::array<VkDescriptorSetLayout, 3> m_setLayouts{}; // of the halves, a salt, and a pushed salt
    VkDescriptorSet m_halves = VK_NULL_HANDLE;
    VkFence m_fence = VK_NULL_HANDLE;
    unsigned m_turns = 0;
    std::vector<std::function<void()>> m_cleanUps;
};

using Options = std::map<std::string, std::string>;

/// It prints a digest of what it has computed.
void runFft(const Options& options);

} // namespace leash::test
