#include "core/cutting/sizing/KernelProfile.h"

#include "core/base/Cache.h"
#include "core/base/Json.h"

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuelSizer::Allowance, iterations, groups)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuelSizer::Memory, slice, width, allowances)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelProfile, speedRatio, credit, cut, local, fuel)

KernelProfile KernelProfile::recall(std::string_view key)
{
    const auto stored = cache::find(key);
    return stored ? Json::from_msgpack(*stored).get<KernelProfile>() : KernelProfile{};
}

std::string KernelProfile::bytes() const
{
    return pack(*this);
}

} // namespace leash
