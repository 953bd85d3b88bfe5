#pragma once

#include "core/base/DeviceInfo.h"
#include "core/kernel/findings/KnownLaunch.h"
#include "core/kernel/model/Analysis.h"
#include "core/kernel/model/Finding.h"

/// What `gpuleash-kernel-tool check` is asked, and what it answers.
namespace leash {

/// A macro that expands to more tokens than this is a finding, and the source is read no further.
constexpr std::size_t heavyExpansion = 200'000;

struct CheckRequest {
    ToolRequest source;
    std::vector<KnownLaunch> launches; // of their signatures, only the names travel
    DeviceInfo device;
};

/// The variables of one work-item, with those of the functions that it calls.
struct PrivateMemory {
    std::uint64_t bytes = 0;
    Remark largest; // its line and its name
};

struct CheckReply {
    std::vector<Finding> findings;
    std::optional<Remark> heaviest;                     // what gives a compiler the most to do
    std::map<std::string, PrivateMemory> privateMemory; // of each kernel that is launched
};

std::string encode(const CheckRequest& request);
std::string encode(const CheckReply& reply);
CheckRequest decodeCheckRequest(std::string_view bytes);
CheckReply decodeCheckReply(std::string_view bytes);

} // namespace leash
