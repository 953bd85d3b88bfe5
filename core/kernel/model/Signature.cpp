#include "core/kernel/model/Signature.h"

#include "core/base/Files.h"

#include <fmt/format.h>

#include <algorithm>

namespace leash {
namespace {

struct ScalarFacts {
    std::string_view name;
    std::size_t size;
};

constexpr std::array<ScalarFacts, 12> scalars{{{"bool", 1},
                                               {"char", 1},
                                               {"uchar", 1},
                                               {"short", 2},
                                               {"ushort", 2},
                                               {"int", 4},
                                               {"uint", 4},
                                               {"long", 8},
                                               {"ulong", 8},
                                               {"half", 2},
                                               {"float", 4},
                                               {"double", 8}}};

} // namespace

std::string SourceLine::text() const
{
    return fmt::format("{}:{}", fs::path(file).filename().string(), line);
}

std::string Remark::full() const
{
    return where.line == 0 ? text : fmt::format("{}: {}", where.text(), text);
}

std::size_t sizeOf(Scalar scalar)
{
    return scalars.at(static_cast<std::size_t>(scalar)).size;
}

std::string_view nameOf(Scalar scalar)
{
    return scalars.at(static_cast<std::size_t>(scalar)).name;
}

bool isFloating(Scalar scalar)
{
    return scalar >= Scalar::Half;
}

DataType DataType::of(Scalar scalar, std::size_t lanes)
{
    DataType type{.name = fmt::format("{}{}", nameOf(scalar), lanes > 1 ? std::to_string(lanes) : ""),
                  .size = sizeOf(scalar) * (lanes == 3 ? 4 : lanes)};
    for (std::size_t lane = 0; lane < lanes; ++lane)
        type.components.push_back({scalar, lane * sizeOf(scalar)});
    return type;
}

std::optional<DataType> DataType::named(std::string_view name)
{
    for (std::size_t scalar = 0; scalar < scalars.size(); ++scalar) {
        for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
            if (auto type = of(static_cast<Scalar>(scalar), lanes); type.name == name)
                return type;
        }
    }
    return std::nullopt;
}

ParameterKind kindOfOpaqueType(std::string_view name)
{
    if (name == "image1d_t" || name == "image2d_t" || name == "image3d_t")
        return ParameterKind::Image;
    return name == "sampler_t" ? ParameterKind::Sampler : ParameterKind::Unsupported;
}

std::optional<Scalar> DataType::commonScalar() const
{
    const auto differs = std::ranges::adjacent_find(components, std::not_equal_to{}, &Component::scalar);
    return components.empty() || differs != components.end() ? std::nullopt : std::optional(components[0].scalar);
}

} // namespace leash
