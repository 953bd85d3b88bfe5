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

    /// After the overrides that are there, so that it wins over them.
    void set(Overrides& overrides, const std::string& value) const;

    bool operator==(const Axis&) const = default;
};

struct Offer {
    Axis axis;
    std::string value; // as it stands, if the job says
};

/// A job's scalar arguments, the macros that its options define or its source has a default for, and its local size.
std::vector<Offer> offersFor(const JobRequest& request);

} // namespace leash::sweep
