#include "core/jobs/results/KeptResults.h"

#include "core/base/Folders.h"
#include "core/base/Json.h"

#include <fmt/format.h>

#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace leash {

// JSON's numbers hold neither all 64-bit integers as one type nor a sum beyond the largest double.
void to_json(Json& json, const NumberSummary& summary)
{
    json = {summary.finite,
            summary.nans,
            summary.infinities,
            formatNumber(summary.least),
            formatNumber(summary.most),
            summary.mean().value_or(0)};
}

void from_json(const Json& json, NumberSummary& summary)
{
    const auto numberAt = [&](int index) { return readNumber(json.at(index).get<std::string>()).value(); };
    summary = {json.at(0), json.at(1), json.at(2), numberAt(3), numberAt(4)};
    summary.sum = json.at(5).get<double>() * static_cast<Number>(summary.finite);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Component, scalar, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verification::Difference, index, found, wanted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verification, checked, wrong, first)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(KeptBuffer, name, type.name, type.size, type.components, count, width,
                                                summaries, verification, offset, moments)

namespace {

constexpr int indexVersion = 1;

bool isSound(const KeptBuffer& buffer, std::uint64_t room)
{
    const auto& type = buffer.type;
    const auto isInside = [&](const Component& part) {
        return part.scalar >= Scalar::Bool && part.scalar <= Scalar::Double && part.offset < type.size
            && sizeOf(part.scalar) <= type.size - part.offset;
    };
    return !type.components.empty() && std::ranges::all_of(type.components, isInside)
        && buffer.summaries.size() == type.components.size() && buffer.count > 0 && buffer.width != 0U
        && (!buffer.offset || (*buffer.offset <= room && buffer.count <= (room - *buffer.offset) / type.size));
}

} // namespace

NumberSummary KeptBuffer::summary() const
{
    NumberSummary all;
    for (const auto& part : summaries)
        all.add(part);
    return all;
}

std::string KeptBuffer::textAt(std::uint64_t element, std::size_t component) const
{
    const auto& part = type.components.at(component);
    return formatNumber(part.scalar, loadNumber(part.scalar, &elements(element, 1)[part.offset]));
}

std::string KeptBuffer::suffixOf(std::size_t component) const
{
    const auto components = type.components.size();
    if (components == 1)
        return {};
    if (!DataType::named(type.name))
        return fmt::format("[{}]", component);
    return components <= 4 ? fmt::format(".{}", "xyzw"[component]) : fmt::format(".s{:x}", component);
}

fs::path keptResults::pathOf(JobId job)
{
    return folders::state() / "results" / std::to_string(numberOf(job));
}

std::string keptResults::encodeIndex(const std::vector<KeptBuffer>& buffers, std::uint64_t offset)
{
    const auto trailer = std::bit_cast<std::array<char, sizeof offset>>(offset);
    return pack({{"version", indexVersion}, {"buffers", buffers}}).append(trailer.data(), trailer.size());
}

std::optional<std::vector<KeptBuffer>> keptResults::load(JobId job)
try {
    const auto file = FileDescriptor::open(pathOf(job), O_RDONLY);
    const auto size = static_cast<std::size_t>(lseek(file.number(), 0, SEEK_END));
    std::uint64_t offset = 0;
    auto* start = size < sizeof offset ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number(), 0);
    if (start == MAP_FAILED)
        return std::nullopt;
    const std::shared_ptr<char> mapping(static_cast<char*>(start), [size](char* bytes) { munmap(bytes, size); });

    const std::string_view body(mapping.get(), size - sizeof offset);
    std::memcpy(&offset, mapping.get() + body.size(), sizeof offset);
    const auto index = Json::from_msgpack(body.substr(offset));
    if (index.at("version") != indexVersion)
        return std::nullopt;
    auto buffers = index.at("buffers").get<std::vector<KeptBuffer>>();
    for (auto& buffer : buffers) {
        if (!isSound(buffer, offset))
            return std::nullopt;
        if (buffer.offset)
            buffer.contents = {mapping, mapping.get() + *buffer.offset};
    }
    return buffers;
} catch (const std::exception&) {
    return std::nullopt;
}

} // namespace leash
