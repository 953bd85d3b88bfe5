#pragma once

#include "core/base/Api.h"
#include "core/base/Protection.h"
#include "core/base/Time.h"

#include <optional>
#include <string>

namespace leash {

/// How one kernel was protected, and how much it ran.
struct KernelReport {
    std::string name;
    std::uint64_t launches = 0;
    std::uint64_t dispatches = 0;
    Protection protection = Protection::Whole;
    bool exact = true;
    std::optional<std::string> reason;  // why it has less protection than it could need, or is not exact
    Protection way = Protection::Whole; // the finest cut that any launch was given
    std::uint64_t trusted = 0;          // launches that were sent on trust
    std::optional<Duration> gpuTime;    // absent from the reports of the first release
    Api api = Api::OpenCl;
};

} // namespace leash
