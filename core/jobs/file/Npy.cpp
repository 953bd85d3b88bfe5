#include "core/jobs/file/Npy.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <fstream>
#include <regex>

namespace leash {
namespace {

/// In the order of Scalar.
constexpr std::array<std::string_view, 12> typeCodes{"b1", "i1", "u1", "i2", "u2", "i4",
                                                     "u4", "i8", "u8", "f2", "f4", "f8"};

/// NumPy itself reads no longer header.
constexpr std::uint32_t longestHeader = 10'000;

struct Header {
    DataType type;
    bool isBigEndian = false;
    Shape shape;
    std::size_t size = 0;
};

/// The Python dictionary that describes the array.
std::string dictionaryIn(std::istream& stream, const fs::path& path)
{
    std::array<char, 8> magic{};
    if (!stream.read(magic.data(), magic.size()) || std::string_view(magic.data(), 6) != "\x93NUMPY")
        throw badInput("{} is not a .npy file; write it with numpy.save", path.string());
    const int version = static_cast<unsigned char>(magic[6]);
    if (version < 1 || version > 3)
        throw badInput("{} has version {} of the .npy format; versions 1 to 3 can be read", path.string(), version);
    std::uint32_t length = 0;
    stream.read(reinterpret_cast<char*>(&length), version == 1 ? 2 : 4);
    std::string text(std::min(length, longestHeader), '\0');
    if (!stream.read(text.data(), static_cast<std::streamsize>(text.size())) || length > longestHeader
        || text.find('{') == std::string::npos)
        throw badInput("{} has a damaged header; save it again", path.string());
    return text;
}

Header headerOf(const fs::path& path)
{
    std::ifstream stream(path, std::ios::binary);
    if (!stream)
        throw systemError(fmt::format("cannot read {}", path.string()), ExitStatus::BadInput);
    const auto dictionary = dictionaryIn(stream, path);

    const auto field = [&](std::string_view key, std::string_view value) {
        std::smatch match;
        if (!std::regex_search(dictionary, match, std::regex(fmt::format(R"(['"]{}['"] ?: ?{})", key, value))))
            throw badInput("{} has a damaged header, without a proper '{}'; save it again", path.string(), key);
        return match.str(1);
    };
    const auto type = field("descr", R"(['"]?(\[|[<>|=]?\w[\w\[\]]{0,15}))");
    const auto* code = std::ranges::find(typeCodes, type.substr(type.find_first_not_of("<>|=")));
    if (code == typeCodes.end()) {
        throw badInput("{} holds {}; save it as plain integers or floats of up to 64 bits", path.string(),
                       type == "[" ? "records" : fmt::format("the type '{}'", type));
    }

    Header header{.type = DataType::of(static_cast<Scalar>(code - typeCodes.begin())),
                  .isBigEndian = type[0] == '>',
                  .size = static_cast<std::size_t>(stream.tellg())};
    const auto extents = field("shape", R"(\(((?: ?\d{1,18}L? ?,){0,32} ?(?:\d{1,18}L?)?) ?\))");
    for (const auto extent : split(extents, ',')) {
        if (!trimmed(extent).empty())
            header.shape.push_back(std::stoull(std::string(extent)));
    }
    // Whether the kernel wants the bytes as they lie or the rows one after another, only its author knows.
    if (field("fortran_order", "(True|False)") == "True" && squeezed(header.shape).size() > 1)
        throw badInput("{} is in Fortran order; save numpy.ascontiguousarray(a) instead", path.string());

    const auto held = fs::file_size(path) - header.size;
    if (const auto promised = productOf(header.shape) * header.type.size; promised != held)
        throw badInput("{} has {} bytes of data where its header promises {}; save it again", path.string(), held,
                       formatNumber(promised));
    return header;
}

} // namespace

ShapedArray readNpy(const fs::path& path)
{
    const auto [type, isBigEndian, shape, headerSize] = headerOf(path);
    auto contents = readFile(path);
    contents.erase(0, headerSize);
    if (contents.size() != productOf(shape) * type.size)
        throw badInput("{} changed while it was being read; try again", path.string());
    for (std::size_t at = 0; isBigEndian && at < contents.size(); at += type.size)
        std::reverse(&contents[at], &contents[at + type.size]);
    return {{type, std::move(contents)}, shape};
}

std::uint64_t numbersInNpy(const fs::path& path)
{
    return static_cast<std::uint64_t>(productOf(headerOf(path).shape));
}

void writeNpy(StagedFile& file, const Array& array, Shape shape)
{
    const auto scalar = array.scalarAt(0);
    if (shape.empty())
        shape = {array.count()};
    if (array.type().components.size() > 1)
        shape.push_back(array.type().components.size());
    auto dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                  sizeOf(scalar) == 1 ? '|' : '<', typeCodes.at(static_cast<std::size_t>(scalar)),
                                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    // The format wants the data at a multiple of 64 bytes, and ten of those come before the dictionary.
    dictionary.append(63 - (10 + dictionary.size()) % 64, ' ') += '\n';
    file.write("\x93NUMPY"
               + std::string{1, 0, static_cast<char>(dictionary.size()), static_cast<char>(dictionary.size() >> 8)}
               + dictionary);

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
