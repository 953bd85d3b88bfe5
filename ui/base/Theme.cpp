#include "ui/base/Theme.h"

#include <QApplication>
#include <QFontInfo>

namespace leash::ui {
namespace {

constexpr int accentHue = 213;

QColor mixOf(const QColor& from, const QColor& to, double part)
{
    const auto mix = [&](int first, int second) { return qRound(first + (second - first) * part); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QPalette paletteOf(QColor window, QColor base, QColor button, QColor text)
{
    QPalette palette(button, window);
    palette.setColor(QPalette::Base, base);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, tintOf(text, 0.4, palette));
    }
    palette.setColor(QPalette::AlternateBase, tintOf(text, 0.03, palette));
    palette.setColor(QPalette::PlaceholderText, tintOf(text, 0.5, palette));
    palette.setColor(QPalette::Highlight, QColor::fromHsl(accentHue, 205, 115));
    palette.setColor(QPalette::Link, shadeOf(accentHue, palette));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    return palette;
}

} // namespace

bool isDark(const QPalette& palette)
{
    return palette.base().color().lightness() < palette.text().color().lightness();
}

QColor shadeOf(int hue, const QPalette& palette)
{
    const bool looksBright = hue > 40 && hue < 200;
    if (isDark(palette))
        return QColor::fromHsl(hue, looksBright ? 140 : 225, looksBright ? 130 : 165);
    return QColor::fromHsl(hue, 205, looksBright ? 78 : 112);
}

QColor colorOf(Tone tone, const QPalette& palette)
{
    const auto text = palette.color(QPalette::Active, QPalette::Text);
    switch (tone) {
    case Tone::Text: return text;
    case Tone::Muted: return tintOf(text, 0.64, palette);
    case Tone::Border: return tintOf(text, 0.17, palette);
    case Tone::Grid: return tintOf(text, 0.08, palette);
    case Tone::Accent: return shadeOf(accentHue, palette);
    case Tone::Limit: return shadeOf(27, palette);
    case Tone::Good: return shadeOf(140, palette);
    case Tone::Bad: return shadeOf(358, palette);
    case Tone::Surface: break;
    }
    // Dark styles outline a field in black, so it only shows if the surface around it is lighter.
    return mixOf(palette.color(QPalette::Active, QPalette::Base), text, isDark(palette) ? 0.07 : 0);
}

QColor colorOf(JobId job, const QPalette& palette)
{
    // None is near the orange of the cap or the red of a failure.
    constexpr std::array hues{320, accentHue, 168, 268, 95, 192};
    return shadeOf(hues.at(numberOf(job) % hues.size()), palette);
}

QColor tintOf(const QColor& color, double strength, const QPalette& palette)
{
    return mixOf(colorOf(Tone::Surface, palette), color, strength);
}

QFont scaledFont(double scale, QFont::Weight weight)
{
    auto font = QApplication::font();
    font.setPointSizeF(QFontInfo(font).pointSizeF() * scale);
    font.setWeight(weight);
    return font;
}

void applyTheme(Theme theme)
{
    switch (theme) {
    // A palette that sets no colour leaves them all to the system, now and when it changes them.
    case Theme::System: QApplication::setPalette(QPalette()); break;
    case Theme::Light: QApplication::setPalette(paletteOf(0xeff1f4, 0xffffff, 0xf6f7f9, 0x1b1f24)); break;
    case Theme::Dark: QApplication::setPalette(paletteOf(0x1b1d22, 0x191b20, 0x2f333b, 0xe6e9ee)); break;
    }
}

} // namespace leash::ui
