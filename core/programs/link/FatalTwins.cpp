#include "core/programs/link/FatalTwins.h"

#include "core/base/Cache.h"

#include <fmt/format.h>

namespace leash::fatalTwins {
namespace {

std::string keyOf(std::uint64_t twin)
{
    return fmt::format("fatal twin {}", twin);
}

} // namespace

void add(std::uint64_t twin)
{
    cache::store(keyOf(twin), "");
}

bool contains(std::uint64_t twin)
{
    return cache::find(keyOf(twin)).has_value();
}

} // namespace leash::fatalTwins
