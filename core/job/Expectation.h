#pragma once

#include "core/job/Array.h"

#include <variant>

namespace leash {

/// What a buffer must hold at the end.
struct Expectation {
    std::variant<Number, std::vector<Number>, Array> wanted; // every number, the first ones, or all of them
    Number tolerance = 0;

    /// How the result differs, if it does.
    std::optional<std::string> mismatchIn(const std::string& name, const Array& result) const;
};

} // namespace leash
