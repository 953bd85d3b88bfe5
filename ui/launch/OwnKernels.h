#pragma once

#include "core/base/Files.h"

/// Where new kernels and changed examples are put, so that nobody has to name a file before trying something.
namespace leash::ui::ownKernels {

bool isExample(const fs::path& path);

/// Whether the file is an example or was put here, rather than being in a folder that the user chose.
bool isUnplaced(const fs::path& path);

/// Where a dialog about this file should start: its own folder if the user chose that, or else the current one.
fs::path usualFolder(const fs::path& path);

/// A folder that did not exist, named `name` or nearly so.
fs::path makeFolder(const std::string& name);

/// A small kernel to start from.
fs::path makeKernel();

} // namespace leash::ui::ownKernels
