#pragma once

#include "core/kernel/model/Signature.h"

namespace leash {

/// How the device lays out a struct or a vector of three, and whether a file of so many bytes looks as if the host had
/// laid it out otherwise. Nothing for other types, which are the same everywhere.
std::optional<std::string> explainLayout(const DataType& type, std::uint64_t fileBytes,
                                         std::optional<std::uint64_t> records = std::nullopt);

} // namespace leash
