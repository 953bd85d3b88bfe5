#include "core/cutting/sizing/Lesson.h"

#include "core/base/Cache.h"
#include "core/base/Json.h"

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuelSizer::Allowance, iterations, groups)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuelSizer::Memory, slice, width, allowances)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lesson, speedRatio, credit, cut, local, fuel)

Lesson Lesson::recall(std::string_view key)
{
    const auto stored = cache::find(key);
    return stored ? Json::from_msgpack(*stored).get<Lesson>() : Lesson{};
}

std::string Lesson::bytes() const
{
    return pack(*this);
}

} // namespace leash
