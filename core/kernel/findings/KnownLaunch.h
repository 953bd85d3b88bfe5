#pragma once

#include "core/kernel/model/Launch.h"

namespace leash {

/// What a buffer is known to hold when a launch starts.
struct Contents {
    std::string pattern;                         // repeated from end to end; or, if this is empty,
    std::map<std::uint64_t, std::string> pieces; // some stretches, by their offsets
    std::string caveat;                          // why it may have fewer elements than its author thinks
};

/// A launch, with what a job file tells beyond its sizes.
struct KnownLaunch : Launch {
    std::map<std::size_t, std::string> values;  // the bytes of arguments that are passed by value, by position
    std::map<std::uint64_t, Contents> contents; // by the buffer's identity, unless an earlier launch has stored to it
};

} // namespace leash
