#pragma once

#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash {

/// Quoted, and with an apostrophe before anything that a spreadsheet would take for a formula.
inline std::string csvText(std::string_view text)
{
    return fmt::format("\"{}{}\"", text.find_first_of("=+-@\t\r") == 0 ? "'" : "", fmt::join(split(text, '"'), "\"\""));
}

} // namespace leash
