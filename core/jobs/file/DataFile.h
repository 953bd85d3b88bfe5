#pragma once

#include "core/base/Files.h"
#include "core/jobs/file/Shape.h"

/// Arrays in files: NumPy's `.npy`, `.csv`, `.png`, and raw bytes under any other name.
namespace leash {

/// `count` and `shape` are what the job asks for, if it does. Only `.npy` and `.png` give a shape of its own.
ShapedArray readDataFile(const fs::path& path, const DataType& type, std::optional<std::uint64_t> count,
                         const Shape& shape = {});

/// The size of a buffer that holds the file, found without reading it all; nothing for a CSV file.
std::optional<Number> bufferBytesFor(const fs::path& path, const DataType& type);

/// Why a file that has been read as so many elements may have been meant to hold more.
std::optional<std::string> caveatOf(const fs::path& path, const DataType& type, std::uint64_t count);

/// Throws unless this kind of file can hold this type.
void checkCanSave(const fs::path& path, const DataType& type, const Shape& shape);
void writeDataFile(StagedFile& file, const fs::path& path, const Array& array, const Shape& shape = {});

} // namespace leash
