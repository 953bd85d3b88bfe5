#pragma once

#include "core/base/Files.h"

namespace leash {

/// Waits for a turn at something brief, which lasts as long as the descriptor. Any process can be stopped during its
/// turn, so one that has lasted two seconds is passed over. That holder may wake up and go on beside the new one, and
/// whatever is done under a lease must survive this.
FileDescriptor takeLease(const fs::path& path);

/// As lockFile, but empty if the file cannot be opened with these flags or is locked already.
FileDescriptor tryLockFile(const fs::path& path, int flags);

/// Whether any process holds one of those two locks on it.
bool isLocked(const fs::path& path);

} // namespace leash
