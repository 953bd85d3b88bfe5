#include "core/jobs/results/NumberSummary.h"

#include "core/kernel/model/WithType.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace leash {

NumberSummary NumberSummary::of(std::string_view elements, const DataType& type, std::size_t component)
{
    const auto [scalar, offset] = type.components.at(component);
    return withType(scalar, [elements, first = offset, stride = type.size]<class T>(T value) {
        NumberSummary summary;
        T least{};
        T most{};
        for (auto at = first; at < elements.size(); at += stride) {
            std::memcpy(&value, &elements[at], sizeof value);
            if (const auto wide = static_cast<double>(value); !std::isfinite(wide)) {
                ++(std::isnan(wide) ? summary.nans : summary.infinities);
                continue;
            }
            if (summary.finite++ == 0)
                least = most = value;
            least = std::min(least, value);
            most = std::max(most, value);
            summary.sum += static_cast<Number>(value);
        }
        summary.least = static_cast<Number>(least);
        summary.most = static_cast<Number>(most);
        return summary;
    });
}

void NumberSummary::add(const NumberSummary& other)
{
    if (other.finite > 0) {
        least = finite > 0 ? std::min(least, other.least) : other.least;
        most = finite > 0 ? std::max(most, other.most) : other.most;
    }
    finite += other.finite;
    nans += other.nans;
    infinities += other.infinities;
    sum += other.sum;
}

std::optional<double> NumberSummary::mean() const
{
    return finite > 0 ? std::optional(static_cast<double>(sum / static_cast<Number>(finite))) : std::nullopt;
}

} // namespace leash
