#pragma once

#include <QProxyStyle>

namespace leash::ui {

/// Qt's Fusion style outlines a box in black and darkens a chosen button, and on a dark palette neither can be seen.
class LegibleStyle : public QProxyStyle {
public:
    /// Leaves a desktop's own style alone.
    static void install();

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override;

private:
    using QProxyStyle::QProxyStyle;
};

} // namespace leash::ui
