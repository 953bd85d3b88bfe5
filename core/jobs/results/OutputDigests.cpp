#include "core/jobs/results/OutputDigests.h"

#include "core/base/Cache.h"

namespace leash {
namespace {

/// A kernel may leave anything in the fourth lane of a float3, or between a struct's members.
std::string digestOfNumbers(const Array& array)
{
    const auto& type = array.type();
    std::size_t used = 0;
    for (const auto& component : type.components)
        used += sizeOf(component.scalar);
    if (used >= type.size)
        return cache::digest(array.bytes());
    std::string packed;
    for (std::size_t element = 0; element < array.bytes().size(); element += type.size) {
        for (const auto& [scalar, offset] : type.components)
            packed.append(array.bytes(), element + offset, sizeOf(scalar));
    }
    return cache::digest(packed);
}

} // namespace

std::map<std::string, std::optional<std::string>> digestsOfOutputs(const Plan& plan, const ResultSource& source)
{
    // History holds digests of pieces of this size, so it cannot change.
    constexpr std::uint64_t digestedAtOnce = 16 << 20;
    std::map<std::string, std::optional<std::string>> digests;
    std::uint64_t room = mostKeptBytes;
    for (std::size_t index = 0; index < plan.memories.size(); ++index) {
        const auto& memory = plan.memories[index];
        if (!mayBeWritten(plan, index))
            continue;
        auto& digest = digests[memory.name];
        if (memory.bytes() > room)
            continue;
        room -= memory.bytes();
        const auto step = memory.image ? memory.count : digestedAtOnce / memory.type.size + 1;
        for (std::uint64_t first = 0; first < memory.count; first += step) {
            const auto piece = source.read(index, first, std::min(step, memory.count - first));
            digest = cache::digest(digest.value_or("") + digestOfNumbers(piece));
        }
    }
    return digests;
}

} // namespace leash
