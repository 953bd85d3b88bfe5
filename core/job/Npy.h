#pragma once

#include "core/base/Files.h"
#include "core/job/Array.h"

namespace leash {

/// The file's numbers in its own scalar type, flattened in C order.
Array readNpy(const fs::path& path);

/// One row for each element. The array's components must all be of one type.
void writeNpy(StagedFile& file, const Array& array);

} // namespace leash
