#pragma once

#include "core/base/Protection.h"
#include "core/base/Time.h"

#include <optional>

namespace leash {

/// How launches are to be cut.
struct CutOptions {
    std::optional<Duration> slice; // the device's default, if absent
    bool finest = false;           // --slice min
    bool exact = false;
    bool force = false;
    Protection mostProtection = Protection::Resumable;
    bool strict = false; // never trusts a kernel for having been brief

    /// Reads a time, or "min".
    void setSlice(std::string_view text);
};

} // namespace leash
