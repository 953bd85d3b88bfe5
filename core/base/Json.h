#pragma once

#include "core/base/Time.h"

#include <nlohmann/json.hpp>

#include <optional>

namespace leash {

using Json = nlohmann::json;

/// Text that is not UTF-8, such as a comment in Latin-1 that a compiler quotes, is mended rather than refused.
inline std::string dump(const Json& json, int indent = -1)
{
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// As MessagePack, which unlike JSON carries text of any encoding unchanged.
inline std::string pack(const Json& json)
{
    std::string bytes;
    Json::to_msgpack(json, bytes);
    return bytes;
}

} // namespace leash

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(nlohmann::json& json, const std::optional<T>& value)
    {
        if (value)
            json = *value;
    }
    static void from_json(const nlohmann::json& json, std::optional<T>& value)
    {
        value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
    }
};

template <>
struct nlohmann::adl_serializer<leash::Duration> {
    static void to_json(nlohmann::json& json, leash::Duration value) { json = leash::toSeconds(value); }
    static void from_json(const nlohmann::json& json, leash::Duration& value)
    {
        value = std::chrono::round<leash::Duration>(std::chrono::duration<double>(json.get<double>()));
    }
};
