#pragma once

#include "tests/bench/Bench.h"

#include <fmt/format.h>

namespace leash::bench {

/// Sine chains that outlast a benchmark, and how fast they get on.
class Chains {
public:
    /// Times the uncut chain, so the device must be idle.
    explicit Chains(Bench& bench);

    /// `options` must leave the job's total work as it is.
    void start(const Words& options = {}) const;

    /// Of all of them together during `meanwhile`, as a part of the uncut speed.
    double speedDuring(const std::function<void()>& meanwhile) const;

private:
    Duration workDone() const;

    Bench& m_bench;
    Duration m_uncutLaunch;
};

} // namespace leash::bench
