#pragma once

#include "core/jobs/queue/JobRequest.h"

namespace leash::sweep {

/// What a sweep varies.
struct Axis {
    enum class Kind { Argument, Macro, LocalSize };

    Kind kind = Kind::LocalSize;
    std::string name = "local"; // of an argument, as --set takes it, or of a macro

    /// "n", "-D TILE" or "local size".
    std::string label() const;

    /// In place of an override of the same name, and after the others, so that it wins over them.
    void set(Overrides& overrides, const std::string& value) const;

    bool operator==(const Axis&) const = default;
};

} // namespace leash::sweep
