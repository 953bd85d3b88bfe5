#pragma once

#include "core/kernel/model/Geometry.h"

#include <map>

namespace leash {

struct Interval {
    double least = 0;
    double most = 0;
};

/// What is known of a launch before it runs.
struct LaunchFacts {
    std::optional<Geometry> geometry;        // if absent: any range, in groups of a usual size
    std::map<std::size_t, double> arguments; // the scalar ones, by position
};

/// Arithmetic on a launch's arguments and work-item functions, which bounds a value over all of its work-items.
struct Formula {
    enum class Kind {
        Constant,
        Argument, // `number` is its position
        Unknown,  // any value within 2 to the power of `number`
        GlobalId, // from here to Offset, `number` is the dimension
        LocalId,
        GroupId,
        GlobalSize,
        LocalSize,
        Groups,
        Offset,
        Sum,
        Difference,
        Product,
        Quotient,
        Remainder,
        Least,
        Greatest,
        Either,   // any value from one operand to the other
        Unsigned, // the operand, modulo `number`
        Named,    // the operand, as one value that others with the same `number` share
    };

    Kind kind = Kind::Constant;
    double number = 0;
    std::vector<Formula> operands;

    static Formula constant(double value) { return {.number = value}; }
    static Formula of(Kind operation, Formula a, Formula b) { return {operation, 0, {std::move(a), std::move(b)}}; }

    bool operator==(const Formula&) const = default;

    Interval bounds(const LaunchFacts& facts) const;
    std::size_t size() const;
};

} // namespace leash
