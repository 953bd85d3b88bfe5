#pragma once

#include "core/cap/ledger/Cap.h"

#include <optional>

namespace leash {

/// What the user has set for a device beside its cap.
struct CapLimits {
    Cap floor = Cap::nearest(10); // neither `auto` nor a ceiling goes under it
    std::optional<double> temperatureC;
    std::optional<double> powerW;

    bool hasCeiling() const { return temperatureC || powerW; }
    bool operator==(const CapLimits&) const = default;
};

enum class CapReason { Setting, Alone, Others, Temperature, Power, NotLeashed };

/// The share that is allowed at this moment, which is never `auto`, and why.
struct CapInForce {
    Cap cap;
    CapReason reason = CapReason::Setting;

    /// "40 %", or "55 % (yielding to others)".
    std::string text() const;
    bool operator==(const CapInForce&) const = default;
};

/// For scripts: "setting", "alone", "others", "temperature", "power" or "not-leashed".
std::string_view nameOf(CapReason reason);

/// For people: "yielding to others".
std::string_view describe(CapReason reason);

} // namespace leash
