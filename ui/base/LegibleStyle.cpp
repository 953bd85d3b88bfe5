#include "ui/base/LegibleStyle.h"

#include "ui/base/Theme.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

void drawBox(QPainter& painter, const QRect& box, double radius, const QColor& edge, const QBrush& fill = {})
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(edge);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.restore();
}

/// One that has the focus is outlined already.
void outlineIfDark(QPainter& painter, const QStyleOption& option, double strength, double radius = 2)
{
    const auto& palette = option.palette;
    if (!isDark(palette) || option.state.testFlag(QStyle::State_HasFocus))
        return;
    const double dimming = option.state.testFlag(QStyle::State_Enabled) ? 1 : 0.5;
    drawBox(painter, option.rect, radius, tintOf(colorOf(Tone::Text, palette), strength * dimming, palette));
}

constexpr double fieldEdge = 0.3;
constexpr double checkBoxEdge = 0.6;

} // namespace

void LegibleStyle::install()
{
    const auto* style = QApplication::style();
    if (style->name().compare("fusion", Qt::CaseInsensitive) == 0 && !dynamic_cast<const LegibleStyle*>(style))
        QApplication::setStyle(new LegibleStyle("fusion"));
}

void LegibleStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                                 const QWidget* widget) const
{
    if (element == PE_PanelButtonTool && option->state.testFlags(State_On | State_Enabled)) {
        const auto accent = colorOf(Tone::Accent, option->palette);
        const auto fill = tintOf(accent, isDark(option->palette) ? 0.38 : 0.2, option->palette);
        drawBox(*painter, option->rect.adjusted(0, 1, -1, 0), 3, accent, fill);
        return;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    if (element == PE_FrameLineEdit)
        outlineIfDark(*painter, *option, fieldEdge);
    else if (element == PE_IndicatorCheckBox)
        outlineIfDark(*painter, *option, checkBoxEdge);
    else if (element == PE_IndicatorRadioButton)
        outlineIfDark(*painter, *option, checkBoxEdge, option->rect.height() / 2.0);
}

void LegibleStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                      const QWidget* widget) const
{
    QProxyStyle::drawComplexControl(control, option, painter, widget);
    if (control == CC_SpinBox || control == CC_ComboBox)
        outlineIfDark(*painter, *option, fieldEdge);
}

} // namespace leash::ui
