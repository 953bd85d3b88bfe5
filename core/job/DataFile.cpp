#include "core/job/DataFile.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/job/Csv.h"
#include "core/job/Npy.h"

#include <cmath>

namespace leash {
namespace {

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

Array fromNpy(const fs::path& path, const DataType& type)
{
    const auto stored = readNpy(path);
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

Array fromCsv(const fs::path& path, const DataType& type, bool countIsKnown)
{
    const auto table = readCsv(path);
    if (table.mayHaveDecimalCommas && !countIsKnown && type.components.size() == 1
        && isFloating(type.components[0].scalar)) {
        throw badInput(
            "{} could be two columns, or one with decimal commas; give the buffer a count, or write decimal points",
            path.string());
    }
    auto array = emptyArrayFor(path, type, table.numbers.size());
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

Array fromBytes(const fs::path& path, const DataType& type)
{
    auto bytes = readFile(path);
    if (bytes.size() % type.size != 0) {
        throw badInput(
            "{} has {} bytes, which do not make whole elements of {} with {} bytes each; text needs the ending .csv",
            path.string(), bytes.size(), type.name, type.size);
    }
    return {type, std::move(bytes)};
}

} // namespace

Array readDataFile(const fs::path& path, const DataType& type, std::optional<std::uint64_t> count)
{
    if (std::error_code ignored; fs::is_other(path, ignored))
        throw badInput("{} is not a plain file; copy the data into one", path.string());
    auto array = hasExtension(path, ".npy") ? fromNpy(path, type)
        : hasExtension(path, ".csv")        ? fromCsv(path, type, count.has_value())
                                            : fromBytes(path, type);
    if (array.count() == 0)
        throw badInput("{} holds no data", path.string());
    if (count && array.count() != *count)
        throw badInput("{} has {} elements of {}, but the buffer has {}; make the two agree", path.string(),
                       array.count(), type.name, *count);
    return array;
}

void checkCanSave(const fs::path& path, const DataType& type)
{
    if (hasExtension(path, ".npy") && !type.commonScalar())
        throw badInput("{} mixes types, which .npy cannot hold; save it as .csv, or as raw bytes", type.name);
}

void writeDataFile(StagedFile& file, const fs::path& path, const Array& array)
{
    if (hasExtension(path, ".npy"))
        writeNpy(file, array);
    else if (hasExtension(path, ".csv"))
        writeCsv(file, array);
    else
        file.write(array.bytes());
}

} // namespace leash
