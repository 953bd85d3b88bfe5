#pragma once

#include "core/base/Files.h"
#include "core/jobs/file/Shape.h"

namespace leash {

/// The file's numbers in its own scalar type, flattened in C order.
ShapedArray readNpy(const fs::path& path);

/// How many numbers the file holds, found without reading them.
std::uint64_t numbersInNpy(const fs::path& path);

/// The components, which must all be of one type, are a last dimension after those of `shape`.
void writeNpy(StagedFile& file, const Array& array, Shape shape);

} // namespace leash
