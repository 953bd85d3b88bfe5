#pragma once

#include "core/kernel/rewriter/CountedLoop.h"

namespace leash::rewriter {

/// The code that gives a counted loop its last iteration once, before it starts, instead of a test in each one.
class LoopBudget {
public:
    using TextOf = std::function<std::string(const Expr*)>;

    /// Nothing where the loop has to test its fuel as it goes. `prefix` starts the names that the code declares.
    static std::optional<LoopBudget> of(const Loop& loop, const Variables& variables, std::string prefix,
                                        std::string tariff, const TextOf& textOf);

    /// The part of the loop's condition that test() replaces.
    const Expr* replacedTest() const { return m_counted.test; }

    std::string before() const;
    std::string test() const;

    /// How many more iterations the budget holds.
    std::string left() const;

    /// What to add to the loop's step; may be empty.
    std::string step() const;

    /// Pays for the iterations so far. It goes after the loop, and before any jump out of it.
    std::string payment() const;

    /// Once test() has failed: whether the loop itself would have gone on.
    std::string ranOut() const;

    /// Whether working it out takes a division in 64 bits, by a stride that is not constant.
    bool dividesWide() const { return m_dividesWide; }

private:
    LoopBudget() = default;

    CountedLoop m_counted;
    bool m_dividesWide = false;
    bool m_countsItself = false; // the counter moves by one, so it needs no companion
    std::string m_prefix;
    std::string m_tariff;
    std::string m_test;
    std::string m_distance;
    std::string m_stride;
    std::string m_counterType;
};

/// An expression for how far a loop has come, from 0 to 1, that is good wherever the loop's variables are.
std::string progressOf(const Loop& loop, const Variables& variables, const LoopBudget::TextOf& textOf);

} // namespace leash::rewriter
