#pragma once

#include "core/kernel/model/BuildRetries.h"

namespace leash {

/// What a runner leaves to its supervisor and to the next runner, should a compiler be the end of it.
struct Checkpoint {
    BuildRetries retries;
    Attempt current;
    std::size_t stepsDone = 0; // of the job, whose output has been passed on
    std::string loop;          // where the current step spends its time, as the end of a message
    std::optional<std::string>
        crashCause; // the same for why it would crash, if something else is likelier than its bounds
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checkpoint, retries, current, stepsDone, loop, crashCause)

} // namespace leash
