#include "core/job/Expectation.h"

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

std::optional<std::string> Expectation::mismatchIn(const std::string& name, const Array& result) const
{
    const auto* list = std::get_if<std::vector<Number>>(&wanted);
    const auto* array = std::get_if<Array>(&wanted);
    const auto wantedAt = [&](std::uint64_t index) {
        return list ? (*list)[index] : array ? array->at(index) : std::get<Number>(wanted);
    };
    const auto count = list ? list->size() : result.numberCount();

    std::uint64_t wrong = 0;
    std::uint64_t first = 0;
    for (std::uint64_t index = 0; index < count; ++index) {
        if (!agrees(result.scalarAt(index), result.at(index), wantedAt(index), tolerance) && wrong++ == 0)
            first = index;
    }
    if (wrong == 0)
        return std::nullopt;

    const auto components = result.type().components.size();
    const auto scalar = result.scalarAt(first);
    return fmt::format("{}[{}]{} is {} where {} is expected{} ({} of {} checked)", name, first / components,
                       components > 1 ? fmt::format(" component {}", first % components) : "",
                       formatNumber(scalar, result.at(first)),
                       array ? formatNumber(scalar, wantedAt(first)) : formatNumber(wantedAt(first)),
                       tolerance > 0 ? ", within " + formatNumber(tolerance) : "",
                       formatCount(wrong, "difference", "differences"), formatCount(count));
}

} // namespace leash
