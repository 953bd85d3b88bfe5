#include "core/jobs/file/KnownLaunches.h"

#include <set>

namespace leash {
namespace {

/// The work-items that are tried are mostly near the ends of the range.
constexpr std::uint64_t headBytes = 256 << 10;
constexpr std::uint64_t tailBytes = 64 << 10;

Contents contentsOf(const MemoryPlan& memory)
{
    if (!memory.contents)
        return {.pattern = std::string(1, '\0')};
    if (memory.isUniform)
        return {.pattern = memory.contents(0, 1).bytes()};
    if (memory.bytes() <= headBytes + tailBytes)
        return {.pieces = {{0, memory.contents(0, memory.count).bytes()}}};
    const auto tail = tailBytes / memory.type.size;
    return {.pieces = {{0, memory.contents(0, headBytes / memory.type.size).bytes()},
                       {(memory.count - tail) * memory.type.size, memory.contents(memory.count - tail, tail).bytes()}}};
}

} // namespace

std::vector<KnownLaunch> knownLaunchesOf(const Plan& plan)
{
    std::vector<KnownLaunch> launches;
    std::set<std::uint64_t> swapped;
    for (const auto& step : plan.steps) {
        auto& launch = launches.emplace_back(KnownLaunch{step});
        for (std::size_t position = 0; position < step.arguments.size(); ++position) {
            if (const auto* value = std::get_if<ValueArgument>(&step.arguments[position]))
                launch.values[position] = value->bytes;
        }
        for (const auto& [position, buffer] : step.buffers) {
            if (const auto& memory = plan.memories[buffer.identity];
                !memory.image && !swapped.contains(buffer.identity)) {
                launch.contents[buffer.identity] = contentsOf(memory);
                launch.contents[buffer.identity].caveat = memory.caveat.value_or("");
            }
        }
        if (step.swap)
            swapped.insert({step.swap->first, step.swap->second});
    }
    return launches;
}

} // namespace leash
