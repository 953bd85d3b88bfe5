#include "core/history/sweep/Axis.h"

#include "core/base/Text.h"

namespace leash::sweep {
namespace {

/// "8x8" as --local takes it.
std::string sizesIn(std::string value)
{
    const auto sizes = split(value, 'x');
    if (std::ranges::all_of(sizes, [](std::string_view size) { return parseNumber<unsigned>(size) > 0U; }))
        std::ranges::replace(value, 'x', ',');
    return value;
}

} // namespace

std::string Axis::label() const
{
    return kind == Kind::Argument ? name : kind == Kind::Macro ? "-D " + name : "local size";
}

void Axis::set(Overrides& overrides, const std::string& value) const
{
    if (kind == Kind::LocalSize) {
        overrides.local = sizesIn(value);
        return;
    }
    auto& list = kind == Kind::Macro ? overrides.defines : overrides.settings;
    std::erase_if(list, [&](const std::string& each) { return each.substr(0, each.find('=')) == name; });
    list.push_back(name + '=' + value);
}

} // namespace leash::sweep
