#pragma once

#include "core/cap/board/Seat.h"

#include <QFont>
#include <QPalette>

namespace leash::ui {

/// What a colour means. Each is worked out from the palette, so that it can be read on a light or a dark one.
enum class Tone { Text, Muted, Border, Grid, Surface, Accent, Limit, Good, Bad };

bool isDark(const QPalette& palette);
QColor colorOf(Tone tone, const QPalette& palette);

/// A hue at the lightness that stands out from the palette's surface.
QColor shadeOf(int hue, const QPalette& palette);

/// A job has the same colour in the graph and in the list.
QColor colorOf(JobId job, const QPalette& palette);

/// `color` thinned with the surface. Being opaque, it is faster to fill with than a translucent one.
QColor tintOf(const QColor& color, double strength, const QPalette& palette);

/// Relative to the application's font, so that it follows the user's setting.
QFont scaledFont(double scale, QFont::Weight weight = QFont::Normal);

enum class Theme { System, Light, Dark };

void applyTheme(Theme theme);

} // namespace leash::ui
