#include "core/jobs/file/Padding.h"

#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash {
namespace {

/// The size of a C struct of these numbers, in which each is aligned to its own size, as a host's arrays are.
std::size_t sizeOnHost(const DataType& type)
{
    const auto roundedUp = [](std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; };
    std::size_t size = 0;
    std::size_t widest = 1;
    for (const auto& component : type.components) {
        size = roundedUp(size, sizeOf(component.scalar)) + sizeOf(component.scalar);
        widest = std::max(widest, sizeOf(component.scalar));
    }
    return roundedUp(size, widest);
}

} // namespace

std::optional<std::string> explainLayout(const DataType& type, std::uint64_t fileBytes,
                                         std::optional<std::uint64_t> records)
{
    std::vector<std::string> gaps;
    std::size_t packed = 0;
    for (std::size_t i = 0; i < type.components.size(); ++i) {
        const auto [scalar, offset] = type.components[i];
        const auto end = offset + sizeOf(scalar);
        const auto next = i + 1 < type.components.size() ? type.components[i + 1].offset : type.size;
        packed += sizeOf(scalar);
        if (next > end && gaps.size() < 4)
            gaps.push_back(fmt::format("{} from byte {}", next - end, end));
    }
    if (gaps.empty() && DataType::named(type.name))
        return std::nullopt;

    auto text = fmt::format("on the device, {} takes {} bytes, ", type.name, type.size);
    text += gaps.empty() ? "without padding"
                         : fmt::format("{} of them padding ({})", type.size - packed, fmt::join(gaps, ", "));
    for (const std::uint64_t size : {records && fileBytes % *records == 0 ? fileBytes / *records : 0,
                                     std::uint64_t{sizeOnHost(type)}, std::uint64_t{packed}}) {
        if (size != 0 && size != type.size && fileBytes % size == 0) {
            text += fmt::format(", and the file would hold {} of {} bytes",
                                formatCount(fileBytes / size, "record", "records"), size);
            break;
        }
    }
    return text + "; write the file in the device's layout, or give the numbers as .csv";
}

} // namespace leash
