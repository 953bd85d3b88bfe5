#pragma once

#include "core/base/Time.h"
#include "core/kernel/model/Pool.h"

#include <vector>

namespace leash {

/// Decides how many groups a resumable dispatch runs, and how many iterations of each class of loop its fuel buys.
///
/// A class earns more iterations only from a dispatch in which groups ran dry in it, and only as many as would fit
/// one and a half slices if every group did so. A loop that has not been measured, or groups that finished early, earn
/// nothing.
class FuelSizer {
public:
    struct Limits {
        Duration slice{};
        std::uint32_t fewest = 1;   // groups: one for each compute unit
        std::uint32_t filling = 1;  // enough to keep the device busy
        std::uint32_t capacity = 1; // what the state buffer holds
        std::uint32_t most = 1;     // brief groups can take turns in its slots
        double leastWork = 0;       // in operations; less would be dwarfed by saving a work-item's state
        std::uint32_t wave = 0;     // what a GPU runs at once

        /// See core/kernel/model/Pool.h. Groups that all run at once end together as it is.
        std::uint32_t taperFor(std::uint32_t load) const;
    };

    struct Size {
        std::uint32_t width = 1;
        std::uint32_t load = 1; // the most groups that can run, which may include more than `width` suspended ones
        std::vector<double> iterations;
    };

    /// What a class may do when `groups` run. More groups get less; fewer get the same, as they may be no faster.
    struct Allowance {
        double iterations = 1;
        double groups = 1;

        double at(double load) const { return iterations * std::min(1.0, groups / load); }
    };

    /// What it has learnt, for another sizer of the same kernel and size of group.
    struct Memory {
        Duration slice{};
        std::uint32_t width = 1;
        std::vector<Allowance> allowances;
    };

    /// `weights` has the rough operations in an iteration of each class.
    FuelSizer(const Limits& limits, const std::vector<double>& weights);

    Memory memory() const { return {m_limits.slice, m_width, m_allowances}; }

    /// Starts one step of growth short of it, since the data may have changed.
    void recall(const Memory& memory);

    std::uint32_t width() const { return m_width; }
    Size sizeFor(std::uint32_t load) const;
    Duration expected() const { return m_expected; }

    /// A shorter slice holds from the next dispatch on; a longer one has to be grown into.
    void setSlice(Duration slice);

    void learn(const Size& size, const pool::Tally& tally, Duration took);

private:
    void adjustWidth(const Size& size, const pool::Tally& tally, double ratio);

    Limits m_limits;
    std::vector<Allowance> m_allowances;
    std::vector<double> m_leastIterations;
    std::uint32_t m_width;
    unsigned m_fullDispatches = 0;
    bool m_lastWasDry = false;
    Duration m_expected{};
};

/// The price at which the fuel buys this many iterations, and at least one.
pool::Tariff tariffFor(double iterations);

} // namespace leash
