#pragma once

#include "core/base/Protection.h"
#include "core/cutting/sizing/FuelSizer.h"
#include "core/kernel/model/Signature.h"

namespace leash {

/// What a run has learnt about one kernel on one device. It is kept in the cache, so that the next need not ramp up.
struct KernelProfile {
    std::optional<double> speedRatio; // what launches take, as a multiple of their forecast
    unsigned credit = 0;              // towards Trust

    /// Of its last launch that was cut.
    Protection cut = Protection::Whole;
    Size3 local{};
    std::optional<FuelSizer::Memory> fuel;

    /// An empty one if there is none under this key.
    static KernelProfile recall(std::string_view key);
    std::string bytes() const;
};

} // namespace leash
