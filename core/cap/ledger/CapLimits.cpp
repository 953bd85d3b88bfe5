#include "core/cap/ledger/CapLimits.h"

#include <fmt/format.h>

#include <array>

namespace leash {

std::string CapInForce::text() const
{
    return reason == CapReason::Setting ? cap.text() : fmt::format("{:.0f} % ({})", cap.percent(), describe(reason));
}

std::string_view nameOf(CapReason reason)
{
    constexpr std::array names{"setting", "alone", "others", "temperature", "power", "not-leashed"};
    return names.at(static_cast<std::size_t>(reason));
}

std::string_view describe(CapReason reason)
{
    constexpr std::array texts{"as set",        "alone",      "yielding to others", "temperature ceiling",
                               "power ceiling", "not leashed"};
    return texts.at(static_cast<std::size_t>(reason));
}

} // namespace leash
