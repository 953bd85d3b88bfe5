#include "ui/results/BufferSelection.h"

#include <fmt/format.h>

#include <numeric>

namespace leash::ui {

std::vector<std::size_t> BufferSelection::components(std::size_t most) const
{
    if (component)
        return {*component};
    std::vector<std::size_t> all(std::min(most, buffer.type.components.size()));
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::string BufferSelection::describe(std::uint64_t element) const
{
    std::vector<std::string> values;
    for (const auto each : components(16))
        values.push_back(buffer.textAt(element, each));
    return fmt::format("{}[{}]{} = {}{}", buffer.name, element, component ? buffer.suffixOf(*component) : "",
                       fmt::join(values, ", "),
                       buffer.width ? fmt::format("   (x {}, y {})", element % columns(), element / columns()) : "");
}

} // namespace leash::ui
