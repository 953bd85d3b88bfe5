#include "core/sizing/Lesson.h"

#include "core/base/Cache.h"
#include "core/base/Json.h"

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuelSizer::Allowance, iterations, groups)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuelSizer::Memory, slice, width, allowances)

Lesson Lesson::recall(std::string_view key)
{
    const auto stored = cache::find(key);
    if (!stored)
        return {};
    const auto json = Json::from_msgpack(*stored);
    return {json.at(0).get<std::optional<double>>(), static_cast<Protection>(json.at(1).get<int>()), json.at(2),
            json.at(3).get<std::optional<FuelSizer::Memory>>()};
}

std::string Lesson::bytes() const
{
    return pack(Json::array({speedRatio, static_cast<int>(cut), local, fuel}));
}

} // namespace leash
