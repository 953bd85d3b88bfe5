#include "core/job/Npy.h"

#include "core/base/Error.h"

#include <xtensor/xnpy.hpp>

namespace leash {
namespace {

/// In the order of Scalar.
constexpr std::array<std::string_view, 12> typeCodes{"b1", "i1", "u1", "i2", "u2", "i4",
                                                     "u4", "i8", "u8", "f2", "f4", "f8"};

struct Header {
    std::string type;
    bool fortranOrder = false;
    std::vector<std::size_t> shape;
    std::size_t size = 0;
};

Header headerOf(const fs::path& path)
{
    try {
        std::ifstream stream(path, std::ios::binary);
        stream.exceptions(std::ios::failbit);
        unsigned char major = 0;
        unsigned char minor = 0;
        xt::detail::read_magic(stream, &major, &minor);
        Header header;
        xt::detail::parse_header(major == 1 ? xt::detail::read_header_1_0(stream) : xt::detail::read_header_2_0(stream),
                                 header.type, &header.fortranOrder, header.shape);
        header.size = stream.tellg();
        return header;
    } catch (const std::exception&) {
        throw badInput("{} is not a .npy file of plain numbers; write it with numpy.save", path.string());
    }
}

} // namespace

Array readNpy(const fs::path& path)
{
    auto contents = readFile(path);
    const auto header = headerOf(path);
    const auto* code = std::ranges::find(typeCodes, header.type.substr(1));
    if (code == typeCodes.end())
        throw badInput("{} holds the type '{}'; save it as integers or floats", path.string(), header.type);
    if (header.fortranOrder && std::ranges::count_if(header.shape, [](std::size_t extent) { return extent > 1; }) > 1)
        throw badInput("{} is in Fortran order; save numpy.ascontiguousarray(a) instead", path.string());

    const auto type = DataType::of(static_cast<Scalar>(code - typeCodes.begin()));
    const auto bytes =
        std::accumulate(header.shape.begin(), header.shape.end(), static_cast<Number>(type.size), std::multiplies{});
    contents.erase(0, header.size);
    if (bytes != contents.size())
        throw badInput("{} has {} bytes of data where its header promises {}; save it again", path.string(),
                       contents.size(), formatNumber(bytes));
    for (std::size_t at = 0; header.type[0] == '>' && at < contents.size(); at += type.size)
        std::reverse(&contents[at], &contents[at + type.size]);
    return {type, std::move(contents)};
}

void writeNpy(StagedFile& file, const Array& array)
{
    const auto scalar = array.scalarAt(0);
    std::vector<std::size_t> shape{array.count()};
    if (array.type().components.size() > 1)
        shape.push_back(array.type().components.size());
    std::ostringstream header;
    xt::detail::write_header(
        header, fmt::format("{}{}", sizeOf(scalar) == 1 ? '|' : '<', typeCodes.at(static_cast<std::size_t>(scalar))),
        false, shape);
    file.write(header.str());

    if (array.numberCount() * sizeOf(scalar) == array.bytes().size()) {
        file.write(array.bytes());
        return;
    }
    std::string packed;
    for (std::size_t element = 0; element < array.bytes().size(); element += array.type().size) {
        for (const auto& component : array.type().components)
            packed.append(array.bytes(), element + component.offset, sizeOf(scalar));
    }
    file.write(packed);
}

} // namespace leash
