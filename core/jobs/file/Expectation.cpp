#include "core/jobs/file/Expectation.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <cmath>

namespace leash {
namespace {

bool agrees(Scalar scalar, Number result, Number wanted, Number tolerance)
{
    if (result == wanted || (std::isnan(result) && std::isnan(wanted)))
        return true;
    if (!isFloating(scalar))
        return std::abs(result - wanted) <= tolerance;
    // The limits are rounded as the result was, so that a float that prints as 0.1 meets `expect = 0.1`.
    return std::isfinite(result) && result >= asStored(scalar, wanted - tolerance)
        && result <= asStored(scalar, wanted + tolerance);
}

} // namespace

Verification Expectation::verify(const Array& result) const
{
    const auto* list = std::get_if<std::vector<Number>>(&wanted);
    const auto* array = std::get_if<Array>(&wanted);
    const auto wantedAt = [&](std::uint64_t index) {
        return list ? (*list)[index] : array ? array->at(index) : std::get<Number>(wanted);
    };

    Verification verification{.checked = list ? list->size() : result.numberCount()};
    for (std::uint64_t index = 0; index < verification.checked; ++index) {
        const auto scalar = result.scalarAt(index);
        if (agrees(scalar, result.at(index), wantedAt(index), tolerance)
            || verification.wrong++ >= Verification::differencesKept)
            continue;
        verification.first.push_back({index, formatNumber(scalar, result.at(index)),
                                      array ? formatNumber(scalar, wantedAt(index)) : formatNumber(wantedAt(index))});
    }
    return verification;
}

std::string Expectation::describe(const Verification& verification, const std::string& name, const DataType& type) const
{
    const auto& first = verification.first.at(0);
    const auto components = type.components.size();
    return fmt::format("{}[{}]{} is {} where {} is expected{} ({} of {} checked)", name, first.index / components,
                       components > 1 ? fmt::format(" component {}", first.index % components) : "", first.found,
                       first.wanted, tolerance > 0 ? ", within " + formatNumber(tolerance) : "",
                       formatCount(verification.wrong, "difference", "differences"), formatCount(verification.checked));
}

} // namespace leash
