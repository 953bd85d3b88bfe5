#pragma once

#include "core/kernel/model/Number.h"

namespace leash {

/// What some numbers come to. NaNs and infinities are counted, and left out of the rest.
struct NumberSummary {
    std::uint64_t finite = 0;
    std::uint64_t nans = 0;
    std::uint64_t infinities = 0;
    Number least = 0;
    Number most = 0;
    Number sum = 0;

    /// Of one component of each of the elements.
    static NumberSummary of(std::string_view elements, const DataType& type, std::size_t component);

    void add(const NumberSummary& other);

    bool isAllFinite() const { return nans + infinities == 0; }
    std::optional<double> mean() const;
};

} // namespace leash
