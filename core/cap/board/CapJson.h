#pragma once

#include "core/base/Json.h"
#include "core/cap/ledger/CapLimits.h"

namespace leash {

/// A number, or "auto".
inline void to_json(Json& json, Cap cap)
{
    json = cap.isAuto() ? Json("auto") : Json(cap.percent());
}

inline void from_json(const Json& json, Cap& cap)
{
    cap = json == "auto" ? Cap::automatic() : Cap::nearest(json.get<double>());
}

inline void to_json(Json& json, const CapLimits& limits)
{
    json = {
        {"floor_percent", limits.floor}, {"max_temperature_c", limits.temperatureC}, {"max_power_w", limits.powerW}};
}

inline void from_json(const Json& json, CapLimits& limits)
{
    limits.floor = Cap::nearest(json.at("floor_percent"));
    json.at("max_temperature_c").get_to(limits.temperatureC);
    json.at("max_power_w").get_to(limits.powerW);
}

/// The keys with which every command describes a cap.
inline Json capKeys(Cap setting, CapInForce inForce)
{
    return {{"cap_percent", inForce.cap.percent()}, {"cap_setting", setting}, {"cap_reason", nameOf(inForce.reason)}};
}

} // namespace leash
