#pragma once

#include "core/kernel/model/Number.h"
#include "core/kernel/model/WithType.h"

#include <cmath>
#include <cstring>

namespace leash {

/// Calls `visit` with one component of each of the elements, unless it is a NaN or an infinity.
template <class Visit>
void forEachFinite(std::string_view elements, const DataType& type, std::size_t component, const Visit& visit)
{
    const auto& part = type.components.at(component);
    withType(part.scalar, [&](auto value) {
        for (auto at = part.offset; at < elements.size(); at += type.size) {
            std::memcpy(&value, &elements[at], sizeof value);
            if (std::isfinite(static_cast<double>(value)))
                visit(static_cast<Number>(value));
        }
    });
}

} // namespace leash
