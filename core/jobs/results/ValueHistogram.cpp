#include "core/jobs/results/ValueHistogram.h"

#include "core/jobs/results/FiniteNumbers.h"

namespace leash {

ValueHistogram ValueHistogram::of(const KeptBuffer& buffer, const std::vector<std::size_t>& components)
{
    constexpr Number binsOfIntegers = 256; // one for each value of a byte
    constexpr Number binsOfReals = 100;
    NumberSummary all;
    bool isWhole = true;
    for (const auto component : components) {
        all.add(buffer.summaries.at(component));
        isWhole &= !isFloating(buffer.type.components.at(component).scalar);
    }
    if (all.finite == 0)
        return {};

    const auto range = all.most - all.least;
    ValueHistogram histogram{.start = all.least, .isWhole = isWhole || range == 0};
    histogram.binWidth = histogram.isWhole ? std::ceil((range + 1) / binsOfIntegers) : range / binsOfReals;
    auto& counts = histogram.counts;
    counts.resize(static_cast<std::size_t>(histogram.isWhole ? range / histogram.binWidth + 1 : binsOfReals));
    const auto last = static_cast<double>(counts.size() - 1);
    for (const auto component : components) {
        forEachFinite(buffer.elements(0, buffer.count), buffer.type, component, [&](Number number) {
            // By way of a double, since converting a long double is slow. That can round up into the next bin.
            const auto place = (number - histogram.start) / histogram.binWidth;
            const auto bin = static_cast<std::size_t>(std::clamp(static_cast<double>(place), 0.0, last));
            ++counts[bin > 0 && static_cast<Number>(bin) > place ? bin - 1 : bin];
        });
    }
    return histogram;
}

} // namespace leash
