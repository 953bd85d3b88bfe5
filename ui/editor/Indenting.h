#pragma once

#include <QString>

#include <functional>
#include <optional>

namespace leash::ui {

/// A line's indentation, as a number of steps beyond that of an earlier line.
struct Indent {
    int like = 0;
    int steps = 0;
};

/// Where a line of C belongs, by the lines above it and its own first character. Nothing if there is no code above it.
std::optional<Indent> indentOf(int line, const std::function<QString(int)>& textOfLine);

} // namespace leash::ui
