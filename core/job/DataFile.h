#pragma once

#include "core/base/Files.h"
#include "core/job/Array.h"

/// Arrays in files: NumPy's `.npy`, `.csv`, and raw bytes under any other name.
namespace leash {

/// `count` is the number of elements that the job asks for, if it does.
Array readDataFile(const fs::path& path, const DataType& type, std::optional<std::uint64_t> count);

/// Throws unless this kind of file can hold this type.
void checkCanSave(const fs::path& path, const DataType& type);
void writeDataFile(StagedFile& file, const fs::path& path, const Array& array);

} // namespace leash
