#pragma once

#include "core/kernel/Signature.h"

namespace leash {

/// A fault in a kernel or its launch.
struct Finding {
    std::string id;
    bool isError = true; // proven, not merely suspected
    Remark remark;
};

} // namespace leash
