#include "core/jobs/file/LaunchShape.h"

#include "core/kernel/findings/LaunchSize.h"
#include "core/kernel/model/FoundFault.h"
#include "core/kernel/model/LocalSize.h"

namespace leash {
namespace {

Size3 sizesOf(const Amounts& amounts, std::size_t dimensions, std::uint64_t least, Evaluator& evaluator)
{
    if (amounts.value.size() != dimensions)
        throw amounts.error("give one number for each of the range's {} dimensions", dimensions);
    Size3 sizes{least, least, least};
    for (std::size_t d = 0; d < dimensions; ++d)
        sizes.at(d) = evaluator.whole(amounts.value[d], least);
    return sizes;
}

} // namespace

Geometry geometryOf(const Step& step, const Signature& kernel, const DeviceInfo& device, Evaluator& evaluator)
{
    const auto& global = step.global.value();
    const auto dimensions = global.value.size();
    if (dimensions < 1 || dimensions > 3)
        throw global.error("give one to three sizes");

    Geometry geometry{.dimensions = static_cast<unsigned>(dimensions),
                      .global = sizesOf(global, dimensions, 1, evaluator)};
    if (step.offset)
        geometry.offset = sizesOf(*step.offset, dimensions, 0, evaluator);
    const auto largestId = device.addressBits < 64 ? 0x1p32L : 0x1p63L;
    Number items = 1;
    for (std::size_t d = 0; d < dimensions; ++d) {
        items *= geometry.global.at(d);
        if (items >= 0x1p63L || static_cast<Number>(geometry.global.at(d)) + geometry.offset.at(d) >= largestId)
            throw FoundFault(
                {"launch-size", true, {kernel.where, "the range is more than the device can number; make it smaller"}});
    }

    geometry.local = step.local
        ? sizesOf(*step.local, dimensions, 1, evaluator)
        : kernel.requiredLocal.value_or(chooseLocal(geometry.global, device, device.largestGroup));
    if (const auto fault = faultOfLocalSize(geometry, kernel, device))
        throw FoundFault({"launch-size", true, {kernel.where, *fault}});
    return geometry;
}

} // namespace leash
