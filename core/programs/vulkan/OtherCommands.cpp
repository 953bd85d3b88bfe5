// A buffer can be cut only if we have seen all of its commands, and drivers know hundreds that our headers do not. So
// each of the others gets a hook that takes note of it and passes its arguments on without knowing them.

#include "core/programs/vulkan/Device.h"

namespace leash::layer::vulkan {
namespace {

struct OtherCommand {
    std::string name;
    bool draws = false;
    bool maySuspend = false;
};

std::mutex otherCommandsMutex;
std::array<OtherCommand, Device::mostOtherCommands> otherCommands;
std::map<std::string, std::size_t, std::less<>> otherCommandPlaces;

[[gnu::noinline]] PFN_vkVoidFunction noteOtherCommand(VkCommandBuffer handle, std::size_t place)
{
    if (auto* buffer = thisLayer().buffers.borrow(handle)) {
        const auto& command = otherCommands.at(place);
        auto& recording = *buffer->recording;
        ++buffer->otherCommands;
        recording.draws |= command.draws;
        recording.mayBeSuspended |= command.maySuspend;
        thisLayer().attempt([&] { recording.keepWhole(command.name); });
    }
    return deviceOf(handle).otherCommands.at(place);
}

/// On x86-64 and AArch64, arguments travel in words and in eight floating-point registers, and a callee ignores those
/// that it has no use for. So a function that passes on all of the latter and more of the former than any command has
/// can stand in for every command.
template <std::size_t Place, class... Values>
std::uintptr_t passOn(VkCommandBuffer handle, Values... values)
{
    return reinterpret_cast<std::uintptr_t (*)(VkCommandBuffer, Values...)>(noteOtherCommand(handle, Place))(handle,
                                                                                                             values...);
}

template <std::size_t Index>
using ValueAt = std::conditional_t<(Index < 8), double, std::uintptr_t>;

template <std::size_t Place, std::size_t... Indices>
PFN_vkVoidFunction passerAt(std::index_sequence<Indices...> /*values*/)
{
    return reinterpret_cast<PFN_vkVoidFunction>(&passOn<Place, ValueAt<Indices>...>);
}

template <std::size_t... Places>
std::array<PFN_vkVoidFunction, sizeof...(Places)> passersAt(std::index_sequence<Places...> /*places*/)
{
    constexpr std::size_t mostWords = 19; // vkCmdTraceRaysNV has 14
    return {passerAt<Places>(std::make_index_sequence<8 + mostWords>())...};
}

} // namespace

PFN_vkVoidFunction hookOtherCommand(Device& device, std::string_view name, PFN_vkVoidFunction next)
{
    static const auto passers = passersAt(std::make_index_sequence<Device::mostOtherCommands>());
    // Labels are only for debuggers, and a part of a buffer can do without them.
    if (name.ends_with("DebugUtilsLabelEXT") || name.starts_with("vkCmdDebugMarker"))
        return next;

    const std::scoped_lock lock(otherCommandsMutex);
    if (!otherCommandPlaces.contains(name)) {
        const auto place = otherCommandPlaces.size();
        if (place == passers.size()) {
            device.missesCommands = true;
            return next;
        }
        otherCommands.at(place) = {std::string(name),
                                   name.starts_with("vkCmdDraw") || name.starts_with("vkCmdBeginRender"),
                                   name.starts_with("vkCmdBeginRendering")};
        otherCommandPlaces.emplace(name, place);
    }
    const auto place = otherCommandPlaces.find(name)->second;
    device.otherCommands.at(place) = next;
    return passers.at(place);
}

} // namespace leash::layer::vulkan
