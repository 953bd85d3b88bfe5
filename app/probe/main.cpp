// gpuleash-probe vulkan|cuda|hip: prints that API's devices as JSON. It fails if the API is not installed.

#include "core/base/Process.h"
#include "core/programs/cuda/Runtime.h"
#include "core/programs/vulkan/Description.h"

#include <dlfcn.h>
#include <iostream>
#include <unistd.h>

namespace {

using namespace leash;

void* openFirstOf(std::initializer_list<const char*> names)
{
    for (const auto* name : names) {
        if (void* library = dlopen(name, RTLD_LAZY))
            return library;
    }
    throw std::runtime_error(dlerror());
}

std::vector<DeviceInfo> vulkanDevices()
{
    const auto find =
        reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(openFirstOf({"libvulkan.so.1"}), "vkGetInstanceProcAddr"));
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance = VK_NULL_HANDLE;
    if (reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&info, nullptr, &instance)
        != VK_SUCCESS)
        throw std::runtime_error("Vulkan has no driver");

    const auto list = reinterpret_cast<PFN_vkEnumeratePhysicalDevices>(find(instance, "vkEnumeratePhysicalDevices"));
    std::uint32_t count = 0;
    list(instance, &count, nullptr);
    std::vector<VkPhysicalDevice> handles(count);
    list(instance, &count, handles.data());
    const layer::vulkan::Describer describer(instance, find);
    std::vector<DeviceInfo> devices;
    for (auto* handle : handles)
        devices.push_back(describer.infoOf(handle));
    return devices;
}

std::vector<DeviceInfo> devicesOf(const std::string& word)
{
    using layer::cuda::Runtime;
    if (word == wordOf(Api::Cuda))
        return Runtime(Api::Cuda, openFirstOf({"libcuda.so.1"})).listDevices();
    if (word == wordOf(Api::Hip))
        return Runtime(Api::Hip, openFirstOf({"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}))
            .listDevices();
    if (word == wordOf(Api::Vulkan))
        return vulkanDevices();
    throw std::runtime_error("gpuleash-probe is not for direct use; see gpuleash devices");
}

} // namespace

int main(int argc, char** argv)
try {
    const auto answer = takeStandardOutput(STDERR_FILENO);
    // Drivers take their time to close.
    _exit(answer.write(dump(devicesOf(argc == 2 ? argv[1] : ""))) ? 0 : 1);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
