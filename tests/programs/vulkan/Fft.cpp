// VkFFT plans a transform, writes and compiles its own shaders, and records their dispatches.

#include "tests/programs/vulkan/Workshop.h"

#include <fmt/format.h>
#include <glslang/Public/resource_limits_c.h>

#include <bit>

#if __has_include(<vkFFT/vkFFT_Structs/vkFFT_Structs.h>)
#include <vkFFT.h>
#else
/// Debian 12's VkFFT lists glslang's limits in an older order. This takes any such list, and gives glslang's defaults.
struct DefaultLimits {
    struct Value {
        Value(int /*number*/) {}
        Value(std::initializer_list<int> /*flags*/) {}
    };

    DefaultLimits(std::initializer_list<Value> /*ignored*/) {}
    const glslang_resource_t* operator&() const { return glslang_default_resource(); }
};

#define glslang_resource_t DefaultLimits
#include <vkFFT.h>
#undef glslang_resource_t
#endif

namespace leash::test {

void runFft(const Options& /*options*/)
{
    constexpr std::uint64_t width = 60;
    constexpr std::uint64_t height = 32;
    Workshop shop;
    for (std::size_t i = 0; i < 2 * width * height; ++i)
        shop.words[i] = std::bit_cast<std::uint32_t>(static_cast<float>(i * i % 17));

    auto* fence = shop.makeFence();
    std::uint64_t bytes = 2 * width * height * sizeof(float);
    VkFFTConfiguration configuration{.FFTdim = 2, .size = {width, height, 1}};
    configuration.physicalDevice = &shop.physical;
    configuration.device = &shop.device;
    configuration.queue = shop.queues.data();
    configuration.commandPool = &shop.pool;
    configuration.fence = &fence;
    configuration.buffer = &shop.buffer;
    configuration.bufferSize = &bytes;
    configuration.makeForwardPlanOnly = 1;
    VkFFTApplication plan{};
    if (initializeVkFFT(&plan, configuration) != VKFFT_SUCCESS)
        throw std::runtime_error("VkFFT has no plan");
    shop.run(shop.record([&](VkCommandBuffer commands) {
        VkFFTLaunchParams launch{.commandBuffer = &commands};
        VkFFTAppend(&plan, -1, &launch);
    }));
    fmt::print("{:016x} {}\n", shop.digest(), std::bit_cast<float>(shop.words[0]));
    deleteVkFFT(&plan);
}

} // namespace leash::test
