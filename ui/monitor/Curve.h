#pragma once

#include "core/monitor/timeline/Series.h"

#include <QColor>
#include <QPolygonF>

class QPainter;

namespace leash::ui {

/// The part of a series that is in view. The Monitor paints these itself: it has dozens, is left open all day, and
/// must cost a small part of what as many QCustomPlots would.
class Curve {
public:
    /// In as much detail as `width` pixels can show.
    Curve(const Series& series, Span view, int width);

    double peak() const;

    /// `top` is the value at the top of `area`, and zero is at its bottom.
    void fill(QPainter& painter, const QRectF& area, double top, const QColor& color) const;
    void stroke(QPainter& painter, const QRectF& area, double top, const QColor& color, bool isDashed = false) const;

private:
    std::vector<QPolygonF> m_stretches; // between gaps; x runs from 0 to 1 across the view
};

} // namespace leash::ui
