#pragma once

#include <cstdint>

/// The twins that were on the device when a wrapped program died, by their numbers. They are not used again, since a
/// driver can miscompile a twin although it gets the program's own kernel right.
namespace leash::fatalTwins {

void add(std::uint64_t twin);
bool contains(std::uint64_t twin);

} // namespace leash::fatalTwins
