#pragma once

#include "core/kernel/model/Signature.h"

#include <nlohmann/json_fwd.hpp>

namespace leash {

/// A fault in a kernel or its launch.
struct Finding {
    std::string id;
    bool isError = true; // proven, not merely suspected
    Remark remark;
    std::optional<std::string> kernel; // in a wrapped program, whose sources have no names

    /// "chain.cl:7: warning: … [race]".
    std::string text() const;

    /// The same, and below it the line itself if its file can be read.
    std::string withSourceLine() const;
};

void to_json(nlohmann::json& json, const Finding& finding);
void from_json(const nlohmann::json& json, Finding& finding);

} // namespace leash
