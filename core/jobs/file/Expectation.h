#pragma once

#include "core/jobs/file/Array.h"

#include <variant>

namespace leash {

/// How a result stands against what was expected of it, number by number.
struct Verification {
    struct Difference {
        std::uint64_t index = 0;
        std::string found;
        std::string wanted;
    };
    static constexpr std::size_t differencesKept = 100;

    std::uint64_t checked = 0;
    std::uint64_t wrong = 0;
    std::vector<Difference> first;
};

/// What a buffer must hold at the end.
struct Expectation {
    std::variant<Number, std::vector<Number>, Array> wanted; // every number, the first ones, or all of them
    Number tolerance = 0;

    Verification verify(const Array& result) const;

    /// Names the first of the differences, of which there must be one.
    std::string describe(const Verification& verification, const std::string& name, const DataType& type) const;
};

} // namespace leash
