#include "core/jobs/runner/StackOverflow.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <bit>
#include <pthread.h>

namespace leash {

std::optional<std::string> stackOverflowBy(const PrivateMemory& memory, const Geometry& geometry)
{
    pthread_attr_t defaults;
    std::size_t stack = 0;
    pthread_getattr_default_np(&defaults);
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);

    // Compilers make copies of their own.
    const auto room = stack / 2;
    if (memory.bytes * geometry.groupSize() <= room)
        return std::nullopt;
    const auto& [where, name] = memory.largest;
    const auto otherwise = memory.bytes <= room
        ? fmt::format(", or use a local size of at most {}", std::bit_floor(room / memory.bytes))
        : "";
    return fmt::format(
        "; the likely cause is private memory. With '{}' at {}, a work-item has {}, so a group of {} has "
        "{}, and on a CPU device that must fit a stack of {}. Move '{}' to a buffer{}",
        name, where.text(), formatBytes(memory.bytes), geometry.groupSize(),
        formatBytes(memory.bytes * geometry.groupSize()), formatBytes(stack), name, otherwise);
}

} // namespace leash
