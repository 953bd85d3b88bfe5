#pragma once

#include "core/base/Json.h"

namespace leash {

/// How a launch is cut, from the least protection to the most.
enum class Protection {
    Whole,     // sent as it is, then paid for with a pause
    Range,     // whole work-groups at a time
    Resumable, // inside loops too
};

NLOHMANN_JSON_SERIALIZE_ENUM(
    Protection, {{Protection::Whole, "whole"}, {Protection::Range, "range"}, {Protection::Resumable, "resumable"}})

constexpr std::string_view nameOf(Protection protection)
{
    switch (protection) {
    case Protection::Whole: return "whole";
    case Protection::Range: return "range";
    case Protection::Resumable: break;
    }
    return "resumable";
}

} // namespace leash
