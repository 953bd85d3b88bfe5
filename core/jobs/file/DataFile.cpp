#include "core/jobs/file/DataFile.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/jobs/file/Csv.h"
#include "core/jobs/file/Npy.h"
#include "core/jobs/file/Padding.h"
#include "core/jobs/file/Png.h"

#include <algorithm>
#include <cmath>

namespace leash {
namespace {

constexpr std::uintmax_t largestCsv = 2UL << 30;

bool hasExtension(const fs::path& path, std::string_view extension)
{
    return lowercase(path.extension().string()) == extension;
}

Array emptyArrayFor(const fs::path& path, const DataType& type, std::uint64_t numbers)
{
    if (numbers % type.components.size() != 0) {
        throw badInput("{} has {} numbers, which do not make whole elements of {} with {} numbers each", path.string(),
                       numbers, type.name, type.components.size());
    }
    return {type, numbers / type.components.size()};
}

/// The shape in elements of a file that has this shape in numbers.
Shape inElements(Shape shape, const DataType& type)
{
    const auto components = type.components.size();
    std::uint64_t inLast = 1;
    while (inLast % components != 0 && !shape.empty()) {
        inLast *= shape.back();
        shape.pop_back();
        if (inLast > components && inLast % components == 0)
            shape.push_back(inLast / components);
    }
    return shape;
}

/// The same numbers laid out otherwise are most likely transposed.
void checkShape(const fs::path& path, const Shape& found, const Shape& wanted)
{
    if (squeezed(found).size() > 1 && squeezed(wanted).size() > 1 && squeezed(found) != squeezed(wanted)) {
        throw badInput("{} has the shape [{}], but the buffer has [{}]; make the two agree", path.string(),
                       fmt::join(found, ", "), fmt::join(wanted, ", "));
    }
}

Array converted(const Array& stored, const fs::path& path, const DataType& type)
{
    auto array = emptyArrayFor(path, type, stored.numberCount());
    if (type.commonScalar() == stored.type().commonScalar() && array.bytes().size() == stored.bytes().size())
        return {type, stored.bytes()};
    for (std::uint64_t index = 0; index < stored.numberCount(); ++index) {
        const auto number = stored.at(index);
        array.set(index, number);
        if (array.at(index) != number && !(std::isnan(number) && std::isnan(array.at(index)))) {
            throw badInput(
                "{} holds {} values, and {} at index {} would change as {}; save the array in the kernel's type",
                path.string(), stored.type().name, formatNumber(number), index, nameOf(array.scalarAt(index)));
        }
    }
    return array;
}

/// Rows of three are not float4s, nor are three long rows float3s, even where the totals agree.
void checkRowsHoldElements(const fs::path& path, const Shape& shape, const DataType& type)
{
    const auto components = type.components.size();
    auto extents = squeezed(shape);
    if (extents.size() < 2 || extents.back() % components == 0)
        return;
    std::uint64_t inLast = 1;
    for (; inLast < components && !extents.empty(); extents.pop_back())
        inLast *= extents.back();
    if (inLast != components) {
        throw badInput("{} has rows of {} numbers, but a {} has {}; give each element a row, or flatten the array",
                       path.string(), squeezed(shape).back(), type.name, components);
    }
}

ShapedArray fromNpy(const fs::path& path, const DataType& type, const Shape& wanted)
{
    const auto stored = readNpy(path);
    checkRowsHoldElements(path, stored.shape, type);
    ShapedArray array{converted(stored, path, type), inElements(stored.shape, type)};
    checkShape(path, array.shape, wanted);
    return array;
}

Array fromCsv(const fs::path& path, const DataType& type, std::optional<std::uint64_t> count, const Shape& wanted)
{
    const auto table = readCsv(path);
    if (table.mayHaveDecimalCommas && table.columns == 2 && count != table.numbers.size() && type.components.size() == 1
        && isFloating(type.components[0].scalar)) {
        throw badInput("{} could be two columns, or one with decimal commas; write decimal points, or give the buffer "
                       "count = {} if these are columns",
                       path.string(), table.numbers.size());
    }
    // A count that agrees with the file shows that it is meant as it stands.
    if (const auto elements = table.numbers.size() / type.components.size(); table.doubt && count != elements)
        throw badInput("{}. If it is right as it is, give the buffer count = {}", *table.doubt, elements);
    const Shape shape{table.lines.size(), table.columns};
    checkRowsHoldElements(path, shape, type);
    auto array = emptyArrayFor(path, type, table.numbers.size());
    if (wanted.size() == 2)
        checkShape(path, inElements(shape, type), wanted);
    for (std::size_t index = 0; index < table.numbers.size(); ++index) {
        if (!fits(array.scalarAt(index), table.numbers[index])) {
            throw badInput("{}:{}: {} does not fit {}; change the value or the kernel's type", path.string(),
                           table.lines[index / table.columns], formatNumber(table.numbers[index]),
                           nameOf(array.scalarAt(index)));
        }
        array.set(index, table.numbers[index]);
    }
    return array;
}

/// Any file is a fair input for a buffer of bytes. For wider types, these would be read without complaint as nonsense.
void checkIsRaw(const fs::path& path, std::string_view bytes)
{
    if (bytes.starts_with("\x93NUMPY"))
        throw badInput("{} is a NumPy file; give it the ending .npy", path.string());
    for (const auto* archive : {".npz", ".xlsx", ".ods"}) {
        if (hasExtension(path, archive) && bytes.starts_with("PK"))
            throw badInput("{} is an archive; save the one array as .npy or .csv", path.string());
    }
    const auto isText = [](unsigned char c) { return (c >= ' ' && c < 127) || std::isspace(c); };
    const auto tail = bytes.substr(bytes.size() / 2);
    if ((hasExtension(path, ".txt") || hasExtension(path, ".tsv") || hasExtension(path, ".dat"))
        && std::ranges::all_of(tail, isText) && bytes.find('\n') != std::string_view::npos)
        throw badInput("{} is text, which needs the ending .csv; give raw bytes the ending .bin", path.string());
}

Array fromBytes(const fs::path& path, const DataType& type, std::optional<std::uint64_t> count)
{
    refuseOtherPictures(path);
    auto bytes = readFile(path);
    refuseMisnamedPng(path, bytes);
    if (type.commonScalar() != Scalar::Char && type.commonScalar() != Scalar::UChar)
        checkIsRaw(path, bytes);
    const bool fitsBuffer =
        bytes.size() % type.size == 0 && count.value_or(bytes.size() / type.size) * type.size == bytes.size();
    if (const auto layout = fitsBuffer || bytes.empty() ? std::nullopt : explainLayout(type, bytes.size(), count)) {
        throw badInput("{} has {} bytes, which do not make {} elements: {}", path.string(), bytes.size(),
                       count ? std::to_string(*count) : "whole", *layout);
    }
    if (bytes.size() % type.size != 0) {
        throw badInput(
            "{} has {} bytes, which do not make whole elements of {} with {} bytes each; text needs the ending .csv",
            path.string(), bytes.size(), type.name, type.size);
    }
    return {type, std::move(bytes)};
}

std::uintmax_t sizeOfPlainFile(const fs::path& path)
{
    std::error_code error;
    if (fs::is_other(path, error))
        throw badInput("{} is not a plain file; copy the data into one", path.string());
    const auto size = fs::file_size(path, error);
    if (error)
        throw badInput("cannot read {}: {}", path.string(), error.message());
    return size;
}

} // namespace

std::optional<Number> bufferBytesFor(const fs::path& path, const DataType& type)
{
    const auto size = sizeOfPlainFile(path);
    if (hasPngEnding(path))
        return productOf(shapeOfPng(path)) * type.size;
    if (hasExtension(path, ".npy"))
        return static_cast<Number>(numbersInNpy(path)) / type.components.size() * type.size;
    return hasExtension(path, ".csv") ? std::nullopt : std::optional<Number>(size);
}

ShapedArray readDataFile(const fs::path& path, const DataType& type, std::optional<std::uint64_t> count,
                         const Shape& shape)
{
    if (sizeOfPlainFile(path) > largestCsv && hasExtension(path, ".csv"))
        throw badInput("{} is larger than {}; save so much data as .npy", path.string(), formatBytes(largestCsv));
    auto array = hasExtension(path, ".npy") ? fromNpy(path, type, shape)
        : hasPngEnding(path)                ? readPng(path, type, shape)
        : hasExtension(path, ".csv")        ? ShapedArray{fromCsv(path, type, count, shape)}
                                            : ShapedArray{fromBytes(path, type, count)};
    if (array.count() == 0)
        throw badInput("{} holds no data", path.string());
    if (count && array.count() != *count)
        throw badInput("{} has {} elements of {}, but the buffer has {}; make the two agree", path.string(),
                       array.count(), type.name, *count);
    return array;
}

std::optional<std::string> caveatOf(const fs::path& path, const DataType& type, std::uint64_t count)
{
    return hasExtension(path, ".npy") || hasExtension(path, ".csv") || hasPngEnding(path)
        ? std::nullopt
        : explainLayout(type, count * type.size);
}

void checkCanSave(const fs::path& path, const DataType& type, const Shape& shape)
{
    refuseOtherPictures(path);
    if (hasPngEnding(path))
        checkCanSavePng(path, type, shape);
    if (hasExtension(path, ".npy") && !type.commonScalar())
        throw badInput("{} mixes types, which .npy cannot hold; save it as .csv, or as raw bytes", type.name);
}

void writeDataFile(StagedFile& file, const fs::path& path, const Array& array, const Shape& shape)
{
    if (hasExtension(path, ".npy"))
        writeNpy(file, array, shape);
    else if (hasPngEnding(path))
        writePng(file, array, shape);
    else if (hasExtension(path, ".csv"))
        writeCsv(file, array);
    else
        file.write(array.bytes());
}

} // namespace leash
